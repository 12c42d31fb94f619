//! The open connections, and which of them to close.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use tokio::net::TcpStream;
use tokio::task::{AbortHandle, Id, JoinSet};

use super::connection::{self, Shared};
use super::progress::{Phase, Progress};

/// A client that has kept the server waiting for less is taken to be on its way.
const FAIR_WAIT: Duration = Duration::from_millis(100);
/// Closing this share at once spreads the cost of the search over many arrivals.
const EVICTED_SHARE: usize = 32;

pub struct Roster {
    shared: Arc<Shared>,
    tasks: JoinSet<()>,
    /// Without the tasks that were told to end.
    open: HashMap<Id, (AbortHandle, Arc<Progress>)>,
}

impl Roster {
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
        let progress = Arc::new(Progress::new());
        let serving = connection::serve(
            stream,
            peer,
            Arc::clone(&progress),
            Arc::clone(&self.shared),
        );
        let task = self.tasks.spawn(serving);
        self.open.insert(task.id(), (task, progress));
    }

    /// Waits for a connection to end. `None` if there is none.
    pub async fn next_ended(&mut self) -> Option<()> {
        let ended = self.tasks.join_next_with_id().await?;
        self.open
            .remove(&ended.map_or_else(|error| error.id(), |(id, ())| id));
        Some(())
    }

    pub fn close_overdue(&mut self, idle_timeout: Duration) {
        let overdue =
            |&(_, phase, waited): &(Id, Phase, Duration)| waited >= phase.timeout(idle_timeout);
        for (id, phase, _) in self.survey().filter(overdue).collect::<Vec<_>>() {
            self.close(id, phase, "timed-out");
        }
    }

    /// Closes the connections whose clients have kept the server waiting longest, so that holding
    /// connections open locks nobody out. Says whether room is on its way.
    pub fn evict(&mut self) -> bool {
        if self.open.len() < self.tasks.len() {
            return true;
        }
        let mut stalled: Vec<_> = self
            .survey()
            .filter(|&(_, phase, waited)| phase != Phase::Working && waited >= FAIR_WAIT)
            .collect();
        stalled.sort_unstable_by_key(|&(_, _, waited)| Reverse(waited));
        for &(id, phase, _) in stalled.iter().take(self.len().div_ceil(EVICTED_SHARE)) {
            self.close(id, phase, "evicted");
        }
        !stalled.is_empty()
    }

    fn survey(&self) -> impl Iterator<Item = (Id, Phase, Duration)> {
        let now = Instant::now();
        self.open.iter().map(move |(&id, (_, progress))| {
            let (phase, waited) = progress.at(now);
            (id, phase, waited)
        })
    }

    fn close(&mut self, id: Id, phase: Phase, reason: &'static str) {
        if let Some((task, _)) = self.open.remove(&id) {
            task.abort();
        }
        if !phase.is_between_requests() {
            self.shared
                .service
                .telemetry
                .unreadable("connection", reason);
        }
    }
}
