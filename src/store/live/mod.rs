//! What expires: challenges, verification ids, receipts, gate passes' budgets, and the leaky buckets,
//! quotas and mailboxes of the limits. To a store, a record is only bytes with an expiry.

#[cfg(test)]
pub(super) mod conformance;
mod memory;
pub(super) mod snapshot;
mod store;
mod types;

pub use memory::MemoryStore;
pub use store::Store;
pub use types::{
    Bounds, BucketOwner, Budget, Draw, Drawn, FillOutcome, Hold, Increment, MailboxLimit,
    MailboxPass, MailboxVerdict, Overflow, Record, SpentId, StoreCounts, Taken,
};
