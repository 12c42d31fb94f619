//! Listening, accepting and stopping.

mod connection;
mod listen;
mod progress;
mod roster;
mod watched;

use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use axum::Router;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{self, MissedTickBehavior};
use tracing::warn;

use crate::clock::Hourly;
use crate::service::Service;
use connection::Shared;
pub use listen::{bind, make_room_for};
use roster::Roster;

const CHECK_EVERY: Duration = Duration::from_secs(1);
const RECHECK_AFTER: Duration = Duration::from_millis(20);
/// Docker kills a container 10 s after it asked it to stop.
const STOP_DEADLINE: Duration = Duration::from_secs(8);
/// A connection in use may have a request in transit, which closing it would lose.
const IDLE_TIMEOUT_AT_STOP: Duration = Duration::from_millis(500);

pub struct Server {
    shared: Arc<Shared>,
    roster: Roster,
    max_connections: usize,
    idle_timeout: Duration,
    warning: Hourly,
}

impl Server {
    pub fn new(router: Router, service: Arc<Service>, max_connections: usize) -> Self {
        let idle_timeout = service.config().startup.idle_timeout;
        let shared = Arc::new(Shared {
            // Builds the routes now, and not for each request.
            router: router.with_state(()),
            service,
            keep_alive: AtomicBool::new(true),
        });
        Self {
            roster: Roster::new(Arc::clone(&shared)),
            shared,
            max_connections,
            idle_timeout,
            warning: Hourly::default(),
        }
    }

    /// Serves until `stop` resolves, and then lets the requests under way finish.
    pub async fn run(mut self, listener: TcpListener, stop: impl Future<Output = ()>) {
        tokio::select! {
            () = self.accept(&listener) => {}
            () = stop => {}
        }
        self.shared.keep_alive.store(false, Relaxed);
        let _ = self.accept_backlog(listener);
        if time::timeout(STOP_DEADLINE, self.drain()).await.is_err() {
            warn!(
                connections = self.roster.len(),
                "cut off at the deadline for stopping"
            );
        }
    }

    async fn accept(&mut self, listener: &TcpListener) {
        let mut checks = time::interval(CHECK_EVERY);
        checks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                biased;
                _ = checks.tick() => self.roster.close_overdue(self.idle_timeout),
                Some(()) = self.roster.next_ended() => {}
                accepted = listener.accept() => match accepted {
                    Ok(client) => {
                        while self.roster.len() >= self.max_connections {
                            self.make_room("max_connections is reached").await;
                        }
                        self.shared.keep_alive.store(true, Relaxed);
                        self.roster.add(client);
                    }
                    Err(error) if is_about_one_client(&error) => {}
                    Err(error) => self.make_room(&format!("cannot accept a connection: {error}")).await,
                },
            }
        }
    }

    async fn make_room(&mut self, why: &str) {
        if self.warning.is_due(self.shared.service.clock.now()) {
            warn!("{why}; closing the connections that have been idle or slow for longest");
        }
        if !self.roster.evict() {
            // All are busy, so they have to take turns.
            self.shared.keep_alive.store(false, Relaxed);
        }
        self.pause().await;
    }

    /// These clients are connected already. Closing the listener would reset them.
    fn accept_backlog(&mut self, listener: TcpListener) -> io::Result<()> {
        let listener = listener.into_std()?;
        for _ in 0..listen::BACKLOG {
            let (stream, peer) = listener.accept()?;
            stream.set_nonblocking(true)?;
            self.roster.add((TcpStream::from_std(stream)?, peer));
        }
        Ok(())
    }

    async fn drain(&mut self) {
        while self.roster.len() > 0 {
            // The wait comes first, so that requests that have arrived are seen.
            let all_ended = async { while self.roster.next_ended().await.is_some() {} };
            let _ = time::timeout(IDLE_TIMEOUT_AT_STOP, all_ended).await;
            self.roster.close_overdue(IDLE_TIMEOUT_AT_STOP);
        }
    }

    /// Until a connection ends, or it is time to look again.
    async fn pause(&mut self) {
        tokio::select! {
            Some(()) = self.roster.next_ended() => {}
            () = time::sleep(RECHECK_AFTER) => {}
        }
    }
}

fn is_about_one_client(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::ConnectionAborted | ErrorKind::ConnectionReset | ErrorKind::Interrupted
    )
}
