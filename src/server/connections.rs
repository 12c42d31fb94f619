//! The open connections, and which of them to close.
//!
//! Eviction is hand-written because hyper and tower can only make a newcomer wait at the limit,
//! which would let idle connections lock everybody out.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use tokio::net::TcpStream;
use tokio::task::{AbortHandle, Id, JoinSet};

use super::Timeouts;
use super::connection::{self, Shared};
use super::phase::{Phase, PhaseTimer};

/// A connection is not evicted before it has kept the server waiting this long.
const GRACE_PERIOD: Duration = Duration::from_millis(100);
/// Each eviction closes 1/32 of the connections, so that the search is rarely needed.
const EVICT_ONE_IN: usize = 32;

pub struct Connections {
    shared: Arc<Shared>,
    tasks: JoinSet<()>,
    /// The tasks that have not been aborted.
    open: HashMap<Id, (AbortHandle, Arc<PhaseTimer>)>,
}

impl Connections {
    pub fn new(shared: Arc<Shared>) -> Self {
        Self {
            shared,
            tasks: JoinSet::new(),
            open: HashMap::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.tasks.len()
    }

    pub fn add(&mut self, (stream, peer): (TcpStream, SocketAddr)) {
        let timer = Arc::new(PhaseTimer::new());
        let serving = connection::serve(stream, peer, Arc::clone(&timer), Arc::clone(&self.shared));
        let task = self.tasks.spawn(serving);
        self.open.insert(task.id(), (task, timer));
    }

    /// Waits for a connection to end. `None` if there is none.
    pub async fn next_ended(&mut self) -> Option<()> {
        let ended = self.tasks.join_next_with_id().await?;
        self.open
            .remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
        Some(())
    }

    pub fn close_overdue(&mut self, timeouts: &Timeouts) {
        for (id, phase, elapsed) in self.waiting_for_client() {
            if elapsed >= phase.timeout(timeouts) {
                self.close(id, phase, "timed-out");
            }
        }
    }

    /// Closes the connections that have kept the server waiting longest. Returns whether any is
    /// about to end.
    pub fn evict(&mut self) -> bool {
        if self.open.len() == self.tasks.len() {
            let mut stalled = self.waiting_for_client();
            stalled.retain(|&(.., elapsed)| elapsed >= GRACE_PERIOD);
            stalled.sort_unstable_by_key(|&(.., elapsed)| Reverse(elapsed));
            stalled.truncate(self.len().div_ceil(EVICT_ONE_IN));
            for (id, phase, _) in stalled {
                self.close(id, phase, "evicted");
            }
        }
        self.open.len() < self.tasks.len()
    }

    fn waiting_for_client(&self) -> Vec<(Id, Phase, Duration)> {
        let waiting = self.open.iter().filter_map(|(&id, (_, timer))| {
            let (phase, elapsed) = timer.phase_and_elapsed();
            (phase != Phase::Working).then_some((id, phase, elapsed))
        });
        waiting.collect()
    }

    fn close(&mut self, id: Id, phase: Phase, reason: &'static str) {
        if let Some((task, _)) = self.open.remove(&id) {
            task.abort();
        }
        if !phase.is_between_requests() {
            self.shared.hooks.closed_in_request(reason);
        }
    }
}
