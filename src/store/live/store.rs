//! The interface that the memory store and Redis share.

use async_trait::async_trait;
use uuid::Uuid;

use super::types::{
    Budget, Draw, Drawn, FillOutcome, Hold, Increment, MailboxPass, MailboxVerdict, Record,
    SpentId, StoreCounts, Taken,
};
use crate::clock::Millis;
use crate::digest::Digest;
use crate::site_id::SiteId;
use crate::store::Result;

/// Each method is one atomic step, however many tasks or replicas call it at once. `now` is
/// the caller's time, which need not be another replica's.
#[async_trait]
pub trait Store: Send + Sync {
    async fn put_challenge(&self, key: Digest, record: Record, now: Millis) -> Result<()>;

    /// Removes a challenge, and returns its data if it was still live.
    async fn take_challenge(&self, key: Digest, now: Millis) -> Result<Option<Taken>>;

    async fn put_id(&self, key: Digest, record: Record, now: Millis) -> Result<()>;

    /// Spends an id, and returns its data if it was still live. An id that was spent with a `retry`
    /// key is returned again for that key, and only for it, until it expires.
    async fn take_id(
        &self,
        key: Digest,
        retry: Option<Uuid>,
        now: Millis,
    ) -> Result<Option<SpentId>>;

    /// An id's data if it is live and was never spent, not even with a `retry` key. Changes nothing.
    async fn peek_id(&self, key: Digest, now: Millis) -> Result<Option<Box<[u8]>>>;

    /// Receipts have a bound of their own, so they never push out a challenge or an id.
    async fn put_receipt(&self, key: Digest, record: Record, now: Millis) -> Result<()>;

    /// Removes a receipt, and returns its data if it was still live.
    async fn take_receipt(&self, key: Digest, now: Millis) -> Result<Option<Taken>>;

    /// A receipt's data if it is live. Changes nothing.
    async fn peek_receipt(&self, key: Digest, now: Millis) -> Result<Option<Taken>>;

    /// Budgets have a bound of their own too. `expires` includes the grace period.
    async fn put_budget(
        &self,
        key: Digest,
        site: SiteId,
        budget: Budget,
        expires: Millis,
        now: Millis,
    ) -> Result<()>;

    /// `None` if the budget is not live, or has nothing left that `draw` may take.
    async fn draw_on_budget(&self, key: Digest, draw: Draw, now: Millis) -> Result<Option<Drawn>>;

    /// Returns how many other slots are held. The slot was given if that is below the limit.
    async fn hold_slot(&self, hold: Hold, now: Millis) -> Result<u32>;

    /// Applies all of the increments, or none if one is rejected.
    async fn fill_buckets(&self, increments: &[Increment], now: Millis) -> Result<FillOutcome>;

    /// Stays the same for as long as the store has lost no write to its buckets.
    async fn generation(&self) -> Result<Digest>;

    /// Counts the pass, unless that would exceed its mailbox's limit.
    async fn count_mailbox(&self, pass: MailboxPass, now: Millis) -> Result<MailboxVerdict>;

    /// Fails if a challenge could not be issued or answered.
    async fn ping(&self) -> Result<()>;

    /// Frees what has expired, in a store that does not do so by itself. May block.
    fn sweep(&self, _now: Millis) {}

    /// `None` for a store that other replicas share.
    fn counts(&self) -> Option<StoreCounts> {
        None
    }
}
