//! Connects, watches the connection, and connects again.
//!
//! Hosted servers bill by the command, so a healthy connection gets few. A call that fails sets off
//! a check at once.

use std::collections::HashSet;
use std::convert::Infallible;
use std::time::Duration;

use redis::RedisResult;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until};

use super::connection::with_health_timeout;
use super::health::{CheckRequest, Health};
use super::session::{Commands, Connector, Session};
use super::{Settings, advice};
use crate::store::Bounds;

/// The least time between two attempts to connect, or two checks.
const RETRY_INTERVAL: Duration = Duration::from_millis(200);
/// While Redis refuses calls, the time between checks doubles up to this.
const LONGEST_RETRY_INTERVAL: Duration = Duration::from_secs(5);
/// A full check costs 15 commands and a heartbeat one, so checks are rare. The number is no multiple of
/// three, so that each of a cluster's three slots gets checked in turn.
const BEATS_PER_CHECK: usize = 50;

pub enum State {
    /// At start, or just after the connection was lost. Calls wait.
    Connecting,
    Up(Commands, Health),
    /// The last try failed. Calls fail at once, so that they do not pile up.
    Down(String),
}

pub struct Supervisor {
    settings: Settings,
    connector: Connector,
    probes: Vec<[String; 2]>,
    state: watch::Sender<State>,
    check_request: CheckRequest,
}

impl Supervisor {
    pub fn new(
        settings: Settings,
        probes: Vec<[String; 2]>,
        state: watch::Sender<State>,
        check_request: CheckRequest,
    ) -> Self {
        Self {
            connector: Connector::start(&settings, check_request.clone()),
            settings,
            probes,
            state,
            check_request,
        }
    }

    pub async fn run(self, bounds: Bounds) -> Infallible {
        let mut to_advise_on = Some(bounds);
        // The causes logged since the last connection. It is a set because a cluster's nodes take turns
        // to fail.
        let mut logged_causes = HashSet::new();
        loop {
            let next_try = Instant::now() + RETRY_INTERVAL;
            match self.connect().await {
                Ok((mut session, health)) => {
                    let (address, redis) = (session.address.clone(), session.commands.clone());
                    tracing::info!(%address, "connected to Redis");
                    logged_causes.clear();
                    self.publish(&redis, &health);
                    let cause = tokio::select! {
                        cause = self.connector.ended(&mut session) => cause,
                        Err(cause) = self.monitor(redis, health, to_advise_on.take()) => cause,
                    };
                    self.state.send_replace(State::Connecting);
                    tracing::warn!(%address, cause, "lost the connection to Redis");
                }
                Err(cause) => {
                    self.state.send_replace(State::Down(cause.clone()));
                    if logged_causes.insert(cause.clone()) {
                        log_unusable(&cause);
                    }
                }
            }
            self.check_request.clear();
            sleep_until(next_try).await;
        }
    }

    async fn connect(&self) -> Result<(Session, Health), String> {
        let mut session = self.connector.connect().await?;
        let (mut redis, mut health) = (session.commands.clone(), Health::default());
        let checked = tokio::select! {
            // A server that refuses and then hangs up has said why.
            biased;
            checked = self.in_time(health.check(&mut redis, &self.probes)) => checked,
            cause = self.connector.ended(&mut session) => Err(cause),
        };
        match checked {
            Ok(()) => Ok((session, health)),
            Err(cause) => Err(format!("{}: {cause}", session.address)),
        }
    }

    /// Returns when the connection has failed, with the cause.
    async fn monitor(
        &self,
        mut redis: Commands,
        mut health: Health,
        to_advise_on: Option<Bounds>,
    ) -> Result<Infallible, String> {
        if let Some(bounds) = to_advise_on {
            let _ = self.in_time(advice::log(&mut redis, bounds)).await;
        }
        let (mut beats, mut retry_in) = (0, RETRY_INTERVAL);
        loop {
            let was_refused = health.refusal.is_some();
            retry_in = if was_refused {
                LONGEST_RETRY_INTERVAL.min(2 * retry_in)
            } else {
                RETRY_INTERVAL
            };
            let needs_check = tokio::select! {
                () = sleep(if was_refused { retry_in } else { self.settings.heartbeat_interval }) => was_refused,
                () = self.check_request.raised() => true,
            };
            beats += 1;
            let probe = &self.probes[beats % self.probes.len()];
            let step = async {
                if !needs_check && beats % BEATS_PER_CHECK == 0 {
                    health
                        .check(&mut redis, std::slice::from_ref(probe))
                        .await?;
                } else if health.beat(&mut redis, probe).await? && needs_check {
                    health.check(&mut redis, &self.probes).await?;
                }
                Ok(())
            };
            self.in_time(step).await?;
            self.publish(&redis, &health);
            if needs_check {
                sleep(RETRY_INTERVAL).await;
            }
        }
    }

    /// Lets calls use the connection, and logs what has changed about it.
    fn publish(&self, redis: &Commands, health: &Health) {
        let before = match self
            .state
            .send_replace(State::Up(redis.clone(), health.clone()))
        {
            State::Up(_, before) => before,
            State::Connecting | State::Down(_) => Health::default(),
        };
        self.check_request.clear();
        if health.refusal != before.refusal {
            match &health.refusal {
                Some(cause) => log_unusable(cause),
                None => tracing::info!("Redis accepts calls again"),
            }
        }
        if health.no_indexes != before.no_indexes {
            match &health.no_indexes {
                Some(cause) => tracing::warn!(
                    cause,
                    "max_live, max_ids and max_meters do not bound this Redis, and the replicas' clocks must be in step. \
                     Give its user +time +pttl +pexpire +zadd +zrem +zcard +zscore +zrange"
                ),
                None => tracing::info!("max_live, max_ids and max_meters now bound Redis"),
            }
        }
    }

    async fn in_time<T>(&self, step: impl Future<Output = RedisResult<T>>) -> Result<T, String> {
        with_health_timeout(&self.settings, step).await
    }
}

fn log_unusable(cause: &str) {
    tracing::error!(%cause, "cannot use Redis, and will keep trying");
}
