//! Keeps a connection to the master, and sends each call over it once.
//!
//! A call that breaks off or times out may have run. It is never sent again: a second take would
//! find nothing, and a second increment would count twice. That is why this is hand-written: the
//! redis crate's connection manager retries.

use std::convert::Infallible;
use std::time::Duration;

use redis::aio::MultiplexedConnection;
use redis::{Cmd, FromRedisValue, RedisResult, ScriptInvocation};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::advice;
use super::connection::{Connection, describe, with_health_timeout};
use super::sentinel::MasterLocator;
use super::{Address, Settings};
use crate::store::{Result, StoreError};

const RECONNECT_INTERVAL: Duration = Duration::from_millis(200);

enum State {
    /// At start, or just after the connection was lost. Calls wait.
    Connecting,
    Up(MultiplexedConnection),
    /// The last try failed. Calls fail at once, so that they do not pile up.
    Down(String),
}

pub struct Link {
    state: watch::Receiver<State>,
    timeout: Duration,
    _supervisor: JoinSet<Infallible>,
}

impl Link {
    pub fn start(settings: Settings, probe: Cmd) -> Self {
        let (sender, state) = watch::channel(State::Connecting);
        let timeout = settings.timeout;
        let supervisor = Supervisor {
            locator: MasterLocator::start(&settings),
            settings,
            probe,
            state: sender,
        };
        Self {
            state,
            timeout,
            _supervisor: JoinSet::from_iter([supervisor.run()]),
        }
    }

    pub async fn command<T: FromRedisValue>(&self, command: &Cmd) -> Result<T> {
        self.call(|mut redis| async move { command.query_async(&mut redis).await })
            .await
    }

    /// The library sends a script again only after `NOSCRIPT`, which says that it did not run.
    pub async fn script<T: FromRedisValue>(&self, script: &ScriptInvocation<'_>) -> Result<T> {
        self.call(|mut redis| async move { script.invoke_async(&mut redis).await })
            .await
    }

    async fn call<T, F>(&self, send: impl FnOnce(MultiplexedConnection) -> F) -> Result<T>
    where
        F: Future<Output = RedisResult<T>>,
    {
        let call = async { send(self.connection().await?).await.map_err(describe) };
        let late = |_| Err(format!("no answer within {:?}", self.timeout));
        let outcome = timeout(self.timeout, call).await.unwrap_or_else(late);
        outcome.map_err(|cause| StoreError(format!("Redis: {cause}")))
    }

    async fn connection(&self) -> std::result::Result<MultiplexedConnection, String> {
        let mut state = self.state.clone();
        loop {
            match &*state.borrow_and_update() {
                State::Up(connection) => return Ok(connection.clone()),
                State::Down(cause) => return Err(cause.clone()),
                State::Connecting => {}
            }
            state.changed().await.map_err(|_| "shutting down")?;
        }
    }
}

/// Connects, watches the connection, and connects again.
struct Supervisor {
    settings: Settings,
    locator: MasterLocator,
    probe: Cmd,
    state: watch::Sender<State>,
}

impl Supervisor {
    async fn run(self) -> Infallible {
        let mut is_first = true;
        loop {
            let next_try = Instant::now() + RECONNECT_INTERVAL;
            match self.connect().await {
                Ok((address, connection)) => {
                    self.state
                        .send_replace(State::Up(connection.commands.clone()));
                    tracing::info!(%address, "connected to Redis");
                    let advise = std::mem::take(&mut is_first);
                    let cause = self.monitor(&address, connection, advise).await;
                    self.state.send_replace(State::Connecting);
                    tracing::warn!(%address, cause, "lost the connection to Redis");
                }
                Err(cause) => {
                    let before = self.state.send_replace(State::Down(cause.clone()));
                    if !matches!(before, State::Down(known) if known == cause) {
                        tracing::error!(%cause, "cannot use Redis, and will keep trying");
                    }
                }
            }
            sleep_until(next_try).await;
        }
    }

    async fn connect(&self) -> std::result::Result<(Address, Connection), String> {
        let (settings, address) = (&self.settings, self.locator.master().await?);
        let connecting = async {
            let mut connection =
                Connection::open(settings, &address, &settings.login, settings.database).await?;
            self.probe.exec_async(&mut connection.commands).await?;
            Ok(connection)
        };
        let outcome = tokio::select! {
            outcome = with_health_timeout(settings, connecting) => outcome,
            cause = self.locator.moved_from(&address) => Err(cause),
        };
        match outcome {
            Ok(connection) => Ok((address, connection)),
            Err(cause) => Err(format!("{address}: {cause}")),
        }
    }

    /// Returns when the connection has failed, with the cause.
    async fn monitor(&self, address: &Address, mut connection: Connection, advise: bool) -> String {
        let mut redis = connection.commands.clone();
        let heartbeats = async {
            if advise {
                let _ = with_health_timeout(&self.settings, advice::log(&mut redis)).await;
            }
            loop {
                sleep(self.settings.heartbeat_interval).await;
                let beat = self.probe.exec_async(&mut redis);
                if let Err(cause) = with_health_timeout(&self.settings, beat).await {
                    break cause;
                }
            }
        };
        tokio::select! {
            () = connection.closed() => "the server hung up".into(),
            cause = heartbeats => cause,
            cause = self.locator.moved_from(address) => cause,
        }
    }
}
