//! One thing that the memory store holds, in the form in which a snapshot stores it.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use uuid::Uuid;

use crate::clock::Millis;
use crate::digest::Digest;
use crate::site_id::SiteId;
use crate::store::{Budget, Record};

#[derive(Serialize, Deserialize)]
pub enum Entry {
    /// With the idempotency key that spent it, if one has.
    Id(Digest, Record, Option<Uuid>),
    Receipt(Digest, Record),
    /// With the time at which it will be empty.
    Bucket(Digest, BucketClass, Millis),
    /// With the number of slots that are freed at each time.
    Quota(Digest, BTreeMap<Millis, u32>),
    Challenge(Digest, Record),
    Budget(Digest, Record, Budget),
    /// Follows the buckets, so a snapshot that has it has them all.
    Generation(Digest),
    /// With whether it is spared when room is made.
    Mailbox(SiteId, Digest, bool, Box<[Series]>),
    /// What a mailbox's count gave, for a retry.
    Verdict(Digest, Record),
}

/// Whether a bucket may be dropped to make room.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub enum BucketClass {
    Site,
    /// A client's bucket that has been full.
    Kept,
    Droppable,
}

/// One sender's passes, which count as one against a mailbox.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Series {
    pub sender: u64,
    pub passes: u8,
    pub first: Millis,
    pub last: Millis,
}
