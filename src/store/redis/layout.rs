//! Version 1 of the keys and values in Redis. docs/redis.md and the Lua scripts follow it.
//! Replicas of different releases share it during an upgrade, so a change needs a new version.

use redis::{Cmd, cmd};
use uuid::Uuid;

use crate::clock::Millis;
use crate::digest::Digest;
use crate::store::{Record, Result, StoreError};

const VERSION: u8 = 1;

#[derive(Clone, Copy)]
pub enum Entry {
    Challenge,
    Id,
    Receipt,
    Bucket,
    Quota,
}

impl Entry {
    /// The bytes between a new record's expiry and its data. An id has room for a [`retry_mark`].
    fn reserved(self) -> &'static [u8] {
        match self {
            Self::Id => &[0; 16],
            Self::Challenge | Self::Receipt | Self::Bucket | Self::Quota => &[],
        }
    }
}

pub struct Keys {
    versioned_prefix: String,
}

impl Keys {
    pub fn new(prefix: &str) -> Self {
        let versioned_prefix = format!("{prefix}v{VERSION}:");
        Self { versioned_prefix }
    }

    pub fn of(&self, entry: Entry, key: Digest) -> String {
        let letter = match entry {
            Entry::Challenge => 'c',
            Entry::Id => 'i',
            Entry::Receipt => 'r',
            Entry::Bucket => 'm',
            Entry::Quota => 'q',
        };
        format!("{}{letter}:{key}", self.versioned_prefix)
    }

    /// A write that changes nothing. Unlike `PING`, it fails on a replica and for a user who may
    /// not touch our keys.
    pub fn probe(&self) -> Cmd {
        let mut probe = cmd("DEL");
        probe.arg(format!("{}probe", self.versioned_prefix));
        probe
    }
}

pub fn wrap(entry: Entry, record: &Record) -> Vec<u8> {
    let expires = record.expires.to_be_bytes();
    [&[VERSION][..], &expires, entry.reserved(), &record.data].concat()
}

/// The data of a record, if there is one and it is still live.
pub fn unwrap(entry: Entry, value: Option<Vec<u8>>, now: Millis) -> Result<Option<Box<[u8]>>> {
    let parts = value.as_deref().map(|value| split(entry, value));
    let live = parts.transpose()?.filter(|parts| now < parts.expires);
    Ok(live.map(|parts| parts.data.into()))
}

/// Like [`unwrap`], but an id with a [`retry_mark`] counts as gone.
pub fn unwrap_unspent_id(value: Option<Vec<u8>>, now: Millis) -> Result<Option<Box<[u8]>>> {
    match &value {
        Some(id) if split(Entry::Id, id)?.reserved != Entry::Id.reserved() => Ok(None),
        _ => unwrap(Entry::Id, value, now),
    }
}

struct Parts<'a> {
    expires: Millis,
    reserved: &'a [u8],
    data: &'a [u8],
}

fn split(entry: Entry, value: &[u8]) -> Result<Parts<'_>> {
    let parts = || {
        let (&expires, rest) = value.strip_prefix(&[VERSION])?.split_first_chunk()?;
        let (reserved, data) = rest.split_at_checked(entry.reserved().len())?;
        Some(Parts {
            expires: Millis::from_be_bytes(expires),
            reserved,
            data,
        })
    };
    parts().ok_or_else(|| {
        StoreError("a record in Redis has an unknown format; is a newer release using it?".into())
    })
}

/// Stored in an id once it is spent with this idempotency key.
pub fn retry_mark(id: Digest, retry: Uuid) -> Digest {
    Digest::of("retry", &[&id.0, retry.as_bytes()])
}
