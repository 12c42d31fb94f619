//! Records to bytes, and back.

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::earlier;
use super::types::{Challenge, Pass, ReceiptRecord, Skip};
use crate::clock::Millis;
use crate::site_id::SiteId;
use crate::store::{Record, Result, StoreError, Taken};

/// The version that is written. A store leaves records of later versions in place.
pub const VERSION: u8 = 3;

pub trait Stored: Serialize + DeserializeOwned {
    fn read_earlier(version: u8, bytes: &[u8]) -> postcard::Result<Self>;

    /// Changes each time that will be compared with the present.
    fn shift_times(&mut self, _shift: impl Fn(Millis) -> Millis) {}
}

impl Stored for Challenge {
    fn read_earlier(version: u8, bytes: &[u8]) -> postcard::Result<Self> {
        earlier::challenge(version, bytes)
    }

    fn shift_times(&mut self, shift: impl Fn(Millis) -> Millis) {
        self.issued = shift(self.issued);
        if let Some(Skip::Remembered(receipt)) = &mut self.skip {
            receipt.shift_times(shift);
        }
    }
}

impl Stored for ReceiptRecord {
    fn read_earlier(_: u8, bytes: &[u8]) -> postcard::Result<Self> {
        earlier::receipt(bytes)
    }

    fn shift_times(&mut self, shift: impl Fn(Millis) -> Millis) {
        self.deadline = shift(self.deadline);
    }
}

impl Stored for Pass {
    fn read_earlier(version: u8, bytes: &[u8]) -> postcard::Result<Self> {
        earlier::pass(version, bytes)
    }
}

pub fn encode(value: &impl Stored, site: SiteId, expires: Millis) -> Result<Record> {
    let data = postcard::to_extend(&(VERSION, value), Vec::with_capacity(128));
    let data = data.map_err(|error| StoreError(error.to_string()))?;
    // Copied at its exact size, since shrinking in place would fragment the heap.
    Ok(Record {
        site,
        expires,
        data: data.as_slice().into(),
    })
}

pub fn decode<T: Stored>(data: &[u8]) -> Result<T> {
    let damaged = |error| StoreError(format!("a record is damaged: {error}"));
    match *data {
        [VERSION, ref rest @ ..] => postcard::from_bytes(rest).map_err(damaged),
        [version @ 1..VERSION, ref rest @ ..] => T::read_earlier(version, rest).map_err(damaged),
        _ => Err(StoreError(
            "a record has an unknown format version; is a newer release using this store?".into(),
        )),
    }
}

/// Decodes what a store found, and moves its times from its writer's clock to the caller's.
pub fn decode_taken<T: Stored>(taken: Option<Taken>, now: Millis) -> Result<Option<T>> {
    let Some(Taken { data, writers_now }) = taken else {
        return Ok(None);
    };
    let mut value: T = decode(&data)?;
    value.shift_times(|time| time.saturating_add(now).saturating_sub(writers_now));
    Ok(Some(value))
}
