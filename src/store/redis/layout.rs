//! Version 1 of the keys and values in Redis. docs/reference/formats.md and the Lua in `script` follow it.
//! Replicas of different releases share it during an upgrade, so a change that an older one would
//! misread needs a new version.

use uuid::Uuid;

use crate::clock::Millis;
use crate::digest::Digest;
use crate::site_id::SiteId;
use crate::store::{Record, Result, SpentId, StoreError, Taken};

const VERSION: u8 = 1;

/// A record ends with its site's id and then this byte. The first release ignores both, and its own
/// records end in UTF-8 text, which never holds this byte.
const SITE_MARK: u8 = 0xff;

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

    /// How many bytes come before a record's data.
    pub fn head_length(self) -> usize {
        1 + size_of::<Millis>() + self.reserved().len()
    }

    fn letter(self) -> char {
        match self {
            Self::Challenge => 'c',
            Self::Id => 'i',
            Self::Receipt => 'r',
            Self::Bucket => 'm',
            Self::Quota => 'q',
        }
    }

    /// In a cluster, an entry must share its index's slot. These tags hash to different thirds of
    /// the slots, and so to different masters of a new cluster.
    fn hash_tag(self) -> &'static str {
        match self {
            Self::Id | Self::Receipt => "{ids}:",
            Self::Challenge => "{c}:",
            Self::Bucket | Self::Quota => "{m}:",
        }
    }
}

pub struct Keys {
    versioned_prefix: String,
    is_cluster: bool,
}

impl Keys {
    pub fn new(prefix: &str, is_cluster: bool) -> Self {
        Self {
            versioned_prefix: format!("{prefix}v{VERSION}:"),
            is_cluster,
        }
    }

    pub fn of(&self, entry: Entry, key: Digest) -> String {
        format!("{}{}:{key}", self.start(entry), entry.letter())
    }

    /// In a cluster all documents share the buckets' slot, since a script changes several at once.
    pub fn document(&self, name: &str) -> String {
        format!("{}d:{name}", self.start(Entry::Bucket))
    }

    pub fn site_index(&self, entry: Entry, site: SiteId) -> String {
        self.index(entry, &site.to_string())
    }

    pub fn bucket_indexes(&self) -> [String; 2] {
        ["droppable", "kept"].map(|name| self.index(Entry::Bucket, name))
    }

    /// Two scratch keys for each slot in use.
    pub fn probes(&self) -> Vec<[String; 2]> {
        let mut starts =
            Vec::from([Entry::Challenge, Entry::Id, Entry::Bucket].map(|entry| self.start(entry)));
        starts.dedup();
        let pair = |start| ["probe", "probes"].map(|name| format!("{start}{name}"));
        starts.into_iter().map(pair).collect()
    }

    fn index(&self, entry: Entry, name: &str) -> String {
        format!("{}{}s:{name}", self.start(entry), entry.letter())
    }

    fn start(&self, entry: Entry) -> String {
        let tag = if self.is_cluster {
            entry.hash_tag()
        } else {
            ""
        };
        format!("{}{tag}", self.versioned_prefix)
    }
}

pub fn wrap(entry: Entry, record: &Record) -> Vec<u8> {
    let expires = record.expires.to_be_bytes();
    let head = [&[VERSION][..], &expires, entry.reserved()].concat();
    [&head[..], &record.data, &record.site.0, &[SITE_MARK]].concat()
}

/// A record, if it is still live. `life` is what Redis says is left of it.
pub fn unwrap(
    entry: Entry,
    value: &[u8],
    life: Option<Millis>,
    now: Millis,
) -> Result<Option<Taken>> {
    let parts = split(entry, value)?;
    Ok(parts.is_live(now).then(|| Taken {
        data: parts.data.into(),
        writers_now: life.map_or(now, |life| parts.expires.saturating_sub(life)),
    }))
}

/// An id, if it is still live. To spend one that has a [`retry_mark`] is a repeat.
pub fn unwrap_id(value: &[u8], life: Option<Millis>, now: Millis) -> Result<Option<SpentId>> {
    let is_repeat = split(Entry::Id, value)?.reserved != Entry::Id.reserved();
    let taken = unwrap(Entry::Id, value, life, now)?;
    Ok(taken.map(|taken| SpentId { taken, is_repeat }))
}

struct Parts<'a> {
    /// By its writer's clock.
    expires: Millis,
    reserved: &'a [u8],
    data: &'a [u8],
    is_from_first_release: bool,
}

impl Parts<'_> {
    /// A record lives for as long as Redis keeps it. One of the first release is also held to its
    /// expiry, as that release would.
    fn is_live(&self, now: Millis) -> bool {
        !self.is_from_first_release || now < self.expires
    }
}

fn split(entry: Entry, value: &[u8]) -> Result<Parts<'_>> {
    let parts = || {
        let (&expires, rest) = value.strip_prefix(&[VERSION])?.split_first_chunk()?;
        let (reserved, rest) = rest.split_at_checked(entry.reserved().len())?;
        let marked = rest.strip_suffix(&[SITE_MARK]);
        Some(Parts {
            expires: Millis::from_be_bytes(expires),
            reserved,
            data: match marked {
                Some(rest) => rest.split_last_chunk::<{ size_of::<SiteId>() }>()?.0,
                None => rest,
            },
            is_from_first_release: marked.is_none(),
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
