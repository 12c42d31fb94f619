//! Checks proofs of work, in a queue and on threads of its own, so that none waits behind a flood of pictures.

use std::io;
use std::net::IpAddr;

use crate::policy::{Refusal, Work};
use crate::scheduler::{FairQueue, ThreadPool};
use crate::site_id::SiteId;

/// Says whether the work for an offer is done. A simulation, which does none, brings a judge of its own.
pub type Judge = fn(Work, &str, &[u64]) -> bool;

pub struct Checking {
    pub(super) queue: FairQueue,
    threads: ThreadPool,
    pub(super) judge: Judge,
}

impl Checking {
    pub fn new(workers: usize, judge: Judge) -> io::Result<Self> {
        Ok(Self {
            // One job waits beside each that runs, so that no thread is idle between two. Nothing is
            // shed, because an answer's challenge is already spent.
            queue: FairQueue::new(2 * workers, usize::MAX),
            threads: ThreadPool::new("check", workers)?,
            judge,
        })
    }

    pub(super) async fn run(
        &self,
        site: SiteId,
        address: IpAddr,
        check: impl FnOnce() -> bool + Send + 'static,
    ) -> Result<bool, Refusal> {
        let turn = self.queue.turn(site, address).await;
        let is_done = self.threads.run(turn.ok_or(Refusal::Overloaded)?, check);
        is_done.await.ok_or(Refusal::Panicked)
    }
}
