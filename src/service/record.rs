//! What is stored for a challenge, an id and a receipt: a version byte, then postcard.
//!
//! Postcard has no field names, so any change to these types, or to the order of their fields or
//! variants, needs a new version and a reader for the old one.
//!
//! Version 2 is version 1 with more fields at its end. A record that needs none of them is written
//! as version 1, so replicas of both releases can share a store until a config uses the new keys.

use serde::de::{self, DeserializeOwned};
use serde::{Deserialize, Deserializer, Serialize};

use crate::clock::{Millis, YEAR_10000};
use crate::policy::address::Client;
use crate::policy::{Route, Slot, Work};
use crate::site_id::SiteId;
use crate::store::{Record, StoreError, Taken};

/// The newest format that this release reads. A store leaves later ones in place.
pub const NEWEST_VERSION: u8 = 2;

/// A stored type. Serde covers its fields of version 1.
pub trait Stored: Serialize + DeserializeOwned {
    /// The fields that version 2 adds.
    type Added: Serialize + DeserializeOwned;

    /// `None` if version 1 can hold this value.
    fn added(&self) -> Option<&Self::Added>;

    fn with_added(self, added: Self::Added) -> Self;
}

/// A record with times that are compared with the present.
pub trait Timed: Stored {
    fn change_times(&mut self, change: impl Fn(Millis) -> Millis);
}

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
    #[serde(skip)]
    pub admitted: Admitted,
}

impl Challenge {
    pub fn route(&self) -> Route {
        match (self.admitted.skip, &self.expected) {
            (Some(Skip::Remembered(_)), _) => Route::Remembered,
            (Some(_), _) => Route::Silent,
            (None, Expected::Wait { .. }) => Route::Work,
            (None, _) => Route::Puzzle,
        }
    }
}

impl Stored for Challenge {
    type Added = Admitted;

    fn added(&self) -> Option<&Admitted> {
        Some(&self.admitted).filter(|&admitted| *admitted != Admitted::default())
    }

    fn with_added(self, admitted: Admitted) -> Self {
        Self { admitted, ..self }
    }
}

impl Timed for Challenge {
    /// A slot stays as it is, because its time is also its name in the store.
    fn change_times(&mut self, change: impl Fn(Millis) -> Millis) {
        self.issued = change(self.issued);
        if let Some(Skip::Remembered(credit)) = &mut self.admitted.skip {
            credit.change_times(change);
        }
    }
}

/// What was decided when the challenge was issued.
#[derive(Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Admitted {
    pub skip: Option<Skip>,
    /// The names of the rules that matched.
    pub rules: Vec<String>,
    /// It is a puzzle, and not its visit's first challenge. Set only where the console is on.
    pub is_later_try: bool,
}

/// Why a challenge is silent.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Skip {
    /// With the slot that it holds of `silent_per_hour`.
    Calm(Slot),
    ByRule,
    /// With what the spent receipt stood for.
    Remembered(Credit),
}

/// What a receipt stands for.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Credit {
    pub deadline: Millis,
    /// How many more passes need no puzzle.
    pub passes: u8,
}

impl Stored for Credit {
    type Added = ();

    fn added(&self) -> Option<&()> {
        Some(&())
    }

    fn with_added(self, (): ()) -> Self {
        self
    }
}

impl Timed for Credit {
    fn change_times(&mut self, change: impl Fn(Millis) -> Millis) {
        self.deadline = change(self.deadline);
    }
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
    pub method: Route,
    pub context: PageContext,
    /// The names of the rules that matched.
    #[serde(skip)]
    pub rules: Vec<String>,
}

impl Stored for Pass {
    type Added = Vec<String>;

    fn added(&self) -> Option<&Vec<String>> {
        let is_old_route = matches!(self.method, Route::Puzzle | Route::Work);
        (!is_old_route || !self.rules.is_empty()).then_some(&self.rules)
    }

    fn with_added(self, rules: Vec<String>) -> Self {
        Self { rules, ..self }
    }
}

/// A verdict prints the time as an RFC 3339 date, which ends at the year 9999.
fn printable_time<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Millis, D::Error> {
    match Millis::deserialize(deserializer)? {
        YEAR_10000.. => Err(de::Error::custom("a time is out of range")),
        time => Ok(time),
    }
}

pub fn encode(value: &impl Stored, site: SiteId, expires: Millis) -> Result<Record, StoreError> {
    let buffer = Vec::with_capacity(128);
    let data = match value.added() {
        None => postcard::to_extend(&(1_u8, value), buffer),
        Some(added) => postcard::to_extend(&(2_u8, value, added), buffer),
    };
    let data = data.map_err(|error| StoreError(error.to_string()))?;
    // Copied at its exact size, since shrinking in place would fragment the heap.
    Ok(Record {
        site,
        expires,
        data: data.as_slice().into(),
    })
}

pub fn decode<T: Stored>(data: &[u8]) -> Result<T, StoreError> {
    let damaged = |error| StoreError(format!("a record is damaged: {error}"));
    match data {
        [1, rest @ ..] => postcard::from_bytes(rest).map_err(damaged),
        [NEWEST_VERSION, rest @ ..] => postcard::from_bytes(rest)
            .map(|(value, added)| T::with_added(value, added))
            .map_err(damaged),
        _ => Err(StoreError(
            "a record has an unknown format version; is a newer release using this store?".into(),
        )),
    }
}

/// Decodes what a store returned, if it found anything.
pub fn decode_found<T: Stored>(data: Option<Box<[u8]>>) -> Result<Option<T>, StoreError> {
    data.map(|data| decode(&data)).transpose()
}

/// Decodes a record that was taken from a store, and moves its times from its writer's clock to the
/// caller's.
pub fn decode_taken<T: Timed>(taken: Option<Taken>, now: Millis) -> Result<Option<T>, StoreError> {
    let Some(Taken { data, writers_now }) = taken else {
        return Ok(None);
    };
    let mut value: T = decode(&data)?;
    value.change_times(|time| time.saturating_add(now).saturating_sub(writers_now));
    Ok(Some(value))
}

#[cfg(test)]
mod tests;
