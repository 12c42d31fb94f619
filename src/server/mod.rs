//! An HTTP/1.1 server for any router, with timeouts, a connection limit and graceful shutdown.

mod connection;
mod connections;
mod hooks;
mod listen;
mod phase;
mod settings;
#[cfg(test)]
mod tests;
mod tracked_io;

use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::time::Duration;

use axum::Router;
use tokio::net::{TcpListener, TcpStream};
use tokio::time::{self, MissedTickBehavior};
use tracing::warn;

use crate::clock::{Clock, OncePerHour};
use connection::Shared;
use connections::Connections;
pub use hooks::Hooks;
pub use listen::{bind, raise_file_limit};
pub use settings::{Settings, Timeouts};

const EVICTION_RETRY: Duration = Duration::from_millis(20);
/// A connection in use may have a request in transit, which closing it at once would lose.
const IDLE_TIMEOUT_AT_SHUTDOWN: Duration = Duration::from_millis(500);

pub struct Server {
    shared: Arc<Shared>,
    connections: Connections,
    settings: Settings,
    warning: OncePerHour,
}

impl Server {
    pub fn new(router: Router, hooks: Arc<dyn Hooks>, settings: Settings) -> Self {
        let shared = Arc::new(Shared {
            // Builds the routes now, and not for each request.
            router: router.with_state(()),
            hooks,
            keep_alive: AtomicBool::new(true),
        });
        Self {
            connections: Connections::new(Arc::clone(&shared)),
            shared,
            settings,
            warning: OncePerHour::default(),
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
        if time::timeout(self.settings.timeouts.shutdown, self.drain())
            .await
            .is_err()
        {
            warn!(
                connections = self.connections.len(),
                "cut off at the deadline for stopping"
            );
        }
    }

    async fn accept(&mut self, listener: &TcpListener) {
        let timeouts = self.settings.timeouts;
        let mut checks = time::interval(timeouts.check_interval);
        checks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            tokio::select! {
                biased;
                _ = checks.tick() => self.connections.close_overdue(&timeouts),
                Some(()) = self.connections.next_ended() => {}
                accepted = listener.accept() => match accepted {
                    Ok(client) => {
                        while self.connections.len() >= self.settings.max_connections {
                            self.make_room("max_connections is reached").await;
                        }
                        self.shared.keep_alive.store(true, Relaxed);
                        self.connections.add(client);
                    }
                    Err(error) if is_connection_error(&error) => {}
                    Err(error) => self.make_room(&format!("cannot accept a connection: {error}")).await,
                },
            }
        }
    }

    async fn make_room(&mut self, why: &str) {
        if self.warning.is_due(Clock::system().now()) {
            warn!("{why}; closing the connections that have been idle or slow for longest");
        }
        if !self.connections.evict() {
            // All are busy. Without keep-alive, each ends after its next reply.
            self.shared.keep_alive.store(false, Relaxed);
        }
        tokio::select! {
            Some(()) = self.connections.next_ended() => {}
            () = time::sleep(EVICTION_RETRY) => {}
        }
    }

    /// These clients are connected already. Closing the listener would reset them.
    fn accept_backlog(&mut self, listener: TcpListener) -> io::Result<()> {
        let listener = listener.into_std()?;
        for _ in 0..listen::BACKLOG {
            let (stream, peer) = listener.accept()?;
            stream.set_nonblocking(true)?;
            self.connections.add((TcpStream::from_std(stream)?, peer));
        }
        Ok(())
    }

    async fn drain(&mut self) {
        let timeouts = Timeouts {
            idle: IDLE_TIMEOUT_AT_SHUTDOWN,
            ..self.settings.timeouts
        };
        while self.connections.len() > 0 {
            // Wait before closing, so that requests that were already sent are read.
            let all_ended = async { while self.connections.next_ended().await.is_some() {} };
            let _ = time::timeout(timeouts.idle, all_ended).await;
            self.connections.close_overdue(&timeouts);
        }
    }
}

fn is_connection_error(error: &io::Error) -> bool {
    matches!(
        error.kind(),
        ErrorKind::ConnectionAborted | ErrorKind::ConnectionReset | ErrorKind::Interrupted
    )
}
