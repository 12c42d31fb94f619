//! Sends each call once, over the connection that the supervisor keeps.
//!
//! A call that breaks off or times out may have run. It is never sent again: a second take would
//! find nothing, and a second increment would count twice. That is why this is hand-written: the
//! redis crate's connection manager retries.

use std::convert::Infallible;
use std::time::Duration;

use redis::{Cmd, FromRedisValue, RedisResult, ToRedisArgs};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::connection::describe;
use super::health::{CheckRequest, Health};
use super::session::Commands;
use super::supervisor::{State, Supervisor};
use super::{Settings, script};
use crate::store::{Bounds, Result, StoreError};

pub struct Link {
    state: watch::Receiver<State>,
    check_request: CheckRequest,
    timeout: Duration,
    _supervisor: JoinSet<Infallible>,
}

impl Link {
    pub fn start(settings: Settings, probes: Vec<[String; 2]>, bounds: Bounds) -> Self {
        let (sender, state) = watch::channel(State::Connecting);
        let (check_request, timeout) = (CheckRequest::default(), settings.timeout);
        let supervisor = Supervisor::new(settings, probes, sender, check_request.clone());
        Self {
            state,
            check_request,
            timeout,
            _supervisor: JoinSet::from_iter([supervisor.run(bounds)]),
        }
    }

    pub async fn command<T: FromRedisValue>(&self, command: &Cmd) -> Result<T> {
        self.call(|mut redis, _| async move { command.query_async(&mut redis).await })
            .await
    }

    /// The library sends a script again only after `NOSCRIPT`, which says that it did not run.
    pub async fn script<T: FromRedisValue>(
        &self,
        operation: &str,
        keys: impl ToRedisArgs,
        arguments: impl ToRedisArgs,
    ) -> Result<T> {
        self.call(|mut redis, health| {
            let call = script::call(operation, health.no_indexes.is_none(), keys, arguments);
            async move { call.invoke_async(&mut redis).await }
        })
        .await
    }

    /// The outcome of the latest check. It sends no command, so a probe may ask at any rate.
    pub async fn ready(&self) -> Result<()> {
        let verdict = async || self.connection().await?.1.refusal.map_or(Ok(()), Err);
        self.in_time(async {
            verdict().await?;
            self.check_request.cleared().await;
            verdict().await
        })
        .await
    }

    async fn call<T, F>(&self, send: impl FnOnce(Commands, Health) -> F) -> Result<T>
    where
        F: Future<Output = RedisResult<T>>,
    {
        let call = async {
            let (redis, health) = self.connection().await?;
            send(redis, health).await.map_err(describe)
        };
        self.in_time(call)
            .await
            .inspect_err(|_| self.check_request.raise())
    }

    async fn in_time<T>(
        &self,
        step: impl Future<Output = std::result::Result<T, String>>,
    ) -> Result<T> {
        let late = |_| Err(format!("no answer within {:?}", self.timeout));
        let outcome = timeout(self.timeout, step).await.unwrap_or_else(late);
        outcome.map_err(|cause| StoreError(format!("Redis: {cause}")))
    }

    async fn connection(&self) -> std::result::Result<(Commands, Health), String> {
        let mut state = self.state.clone();
        loop {
            match &*state.borrow_and_update() {
                State::Up(redis, health) => return Ok((redis.clone(), health.clone())),
                State::Down(cause) => return Err(cause.clone()),
                State::Connecting => {}
            }
            state.changed().await.map_err(|_| "shutting down")?;
        }
    }
}
