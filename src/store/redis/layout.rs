//! Version 1 of what Redis holds; docs/redis.md spells it out, and the two scripts follow it.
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
    Meter,
}

impl Entry {
    /// What stands between the expiry and the data of a new record: an id has room for its spender.
    fn blank(self) -> &'static [u8] {
        match self {
            Self::Id => &[0; 16],
            Self::Challenge | Self::Meter => &[],
        }
    }
}

pub struct Keys {
    stem: String,
}

impl Keys {
    pub fn new(prefix: &str) -> Self {
        let stem = format!("{prefix}v{VERSION}:");
        Self { stem }
    }

    pub fn of(&self, entry: Entry, key: Digest) -> String {
        let letter = match entry {
            Entry::Challenge => 'c',
            Entry::Id => 'i',
            Entry::Meter => 'm',
        };
        format!("{}{letter}:{key}", self.stem)
    }

    /// A write that changes nothing. Unlike `PING`, it fails on a replica and for a user who may
    /// not touch our keys.
    pub fn probe(&self) -> Cmd {
        let mut probe = cmd("DEL");
        probe.arg(format!("{}probe", self.stem));
        probe
    }
}

pub fn wrap(entry: Entry, record: &Record) -> Vec<u8> {
    let expires = record.expires.to_be_bytes();
    [&[VERSION][..], &expires, entry.blank(), &record.data].concat()
}

/// The data of a record, if there is one and it is still live.
pub fn unwrap(entry: Entry, value: Option<Vec<u8>>, now: Millis) -> Result<Option<Box<[u8]>>> {
    let Some(value) = value else {
        return Ok(None);
    };
    let parts = || {
        let (&expires, rest) = value.strip_prefix(&[VERSION])?.split_first_chunk()?;
        let data = rest.get(entry.blank().len()..)?;
        Some((Millis::from_be_bytes(expires), data))
    };
    let (expires, data) = parts().ok_or_else(|| {
        StoreError("a record in Redis has an unknown format; is a newer release using it?".into())
    })?;
    Ok((now < expires).then(|| data.into()))
}

/// What marks an id as spent with this retry key.
pub fn spender(id: Digest, retry: Uuid) -> Digest {
    Digest::of("retry", &[&id.0, retry.as_bytes()])
}
