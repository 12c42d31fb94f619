//! What is stored for a challenge and for an id: a version byte, then postcard.
//!
//! Postcard has no field names, so any change to these types, or to the order of their fields or
//! variants, needs a new version and a reader for the old one.

use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize};

use crate::clock::Millis;
use crate::guard::{Client, Method, Work};
use crate::site::SiteId;
use crate::store::{Record, StoreError};

const VERSION: u8 = 1;

/// Everything that an answer is checked against, fixed when the challenge is issued.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Challenge {
    pub site: SiteId,
    pub issued: Millis,
    /// The label `kind` in metrics and logs, such as `sudoku6`.
    pub kind_label: String,
    pub expected: Expected,
    pub work: Option<Work>,
    /// Whom a wrong answer counts against. `None` if limits did not apply.
    pub client: Option<Client>,
    pub context: PageContext,
}

/// What a right answer to the [`Task`](super::Task) is. It never leaves the server.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub enum Expected {
    Solution([u8; 16]),
    Wait {
        seconds: u32,
    },
    /// The outcome is fixed, as for a test key.
    Fixed {
        passes: bool,
    },
}

/// Where a challenge was asked for, and what for.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct PageContext {
    pub hostname: String,
    pub action: String,
    pub cdata: String,
}

/// What an id stands for.
#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Pass {
    #[serde(deserialize_with = "printable_time")]
    pub solved: Millis,
    pub method: Method,
    pub context: PageContext,
}

/// A verdict prints the time as an RFC 3339 date, which ends at the year 9999.
fn printable_time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Millis, D::Error> {
    const YEAR_10000: Millis = 253_402_300_800_000;
    match Millis::deserialize(deserializer)? {
        YEAR_10000.. => Err(de::Error::custom("a time is out of range")),
        time => Ok(time),
    }
}

pub fn encode(value: &impl Serialize, site: SiteId, expires: Millis) -> Result<Record, StoreError> {
    let mut data = Vec::with_capacity(128);
    data.push(VERSION);
    let data = postcard::to_extend(value, data).map_err(|error| StoreError(error.to_string()))?;
    // Copied at its exact size, since shrinking in place would fragment the heap.
    Ok(Record {
        site,
        expires,
        data: data.as_slice().into(),
    })
}

pub fn decode<T: DeserializeOwned>(data: &[u8]) -> Result<T, StoreError> {
    match data {
        [VERSION, rest @ ..] => postcard::from_bytes(rest)
            .map_err(|error| StoreError(format!("a record is damaged: {error}"))),
        _ => Err(StoreError(
            "a record has an unknown format version; is a newer release using this store?".into(),
        )),
    }
}

/// Decodes what a store returned, if it found anything.
pub fn decode_found<T: DeserializeOwned>(data: Option<Box<[u8]>>) -> Result<Option<T>, StoreError> {
    data.map(|data| decode(&data)).transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn context() -> PageContext {
        PageContext {
            hostname: "a.test".into(),
            action: "up".into(),
            cdata: String::new(),
        }
    }

    fn assert_format<T: Serialize + DeserializeOwned + PartialEq + std::fmt::Debug>(
        value: T,
        bytes: &[u8],
    ) {
        assert_eq!(*encode(&value, SiteId::of(""), 0).unwrap().data, *bytes);
        assert_eq!(decode::<T>(bytes).unwrap(), value);
        assert!((0..bytes.len()).all(|length| decode::<T>(&bytes[..length]).is_err()));
    }

    #[test]
    fn version_1_stays_readable() {
        let work = Work {
            iterations: 1000.try_into().unwrap(),
            parts: 8,
            difficulty: 120,
        };
        let challenge = |expected, work, client| Challenge {
            site: SiteId(*b"the site"),
            issued: 300,
            kind_label: "k".into(),
            expected,
            work,
            client,
            context: context(),
        };
        assert_format(
            challenge(Expected::Solution(*b"sixteen bytes..."), Some(work), Some(Client::V4([192, 0, 2, 1]))),
            b"\x01the site\xac\x02\x01k\x00sixteen bytes...\x01\xe8\x07\x08\x78\x01\x00\xc0\x00\x02\x01\x06a.test\x02up\x00",
        );
        assert_format(
            challenge(
                Expected::Wait { seconds: 10 },
                None,
                Some(Client::V6(*b"a prefix")),
            ),
            b"\x01the site\xac\x02\x01k\x01\x0a\x00\x01\x01a prefix\x06a.test\x02up\x00",
        );
        assert_format(
            challenge(Expected::Fixed { passes: true }, None, None),
            b"\x01the site\xac\x02\x01k\x02\x01\x00\x00\x06a.test\x02up\x00",
        );
        assert_format(
            Pass {
                solved: 300,
                method: Method::Work,
                context: context(),
            },
            b"\x01\xac\x02\x01\x06a.test\x02up\x00",
        );
    }

    #[test]
    fn a_later_version_is_not_guessed_at() {
        assert!(
            decode::<Pass>(b"\x02\xac\x02\x01\x06a.test\x02up\x00")
                .unwrap_err()
                .0
                .contains("version")
        );
    }
}
