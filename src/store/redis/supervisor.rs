//! Finds the master, connects to it, checks the connection, and starts again when that fails.
//!
//! The redis crate's `ConnectionManager` would keep a connection that is silently dead or leads to a
//! demoted master. It also finds a hang-up only by losing a call to it, and has no step for
//! `generation` between connecting and the first call.

use std::collections::HashSet;
use std::convert::Infallible;
use std::time::Duration;

use redis::aio::MultiplexedConnection;
use redis::cmd;
use tokio::sync::watch;
use tokio::time::{Instant, sleep, sleep_until, timeout};

use super::cluster::Cluster;
use super::connection::{Connection, LinkResult, describe, with_health_timeout};
use super::sentinel::MasterWatch;
use super::settings::{Address, Server, Settings};
use super::{generation, script};

/// The least time between two attempts to connect, or two checks.
const RETRY_INTERVAL: Duration = Duration::from_millis(200);
/// While Redis refuses calls, the time between checks doubles up to this.
const LONGEST_RETRY_INTERVAL: Duration = Duration::from_secs(5);
/// Hosted servers bill by the command. A heartbeat costs one and a full check 16, so those are rare.
const BEATS_PER_FULL_CHECK: u64 = 50;
/// The errors that a new connection would not mend.
const REFUSALS: [&str; 6] = ["OOM", "NOPERM", "MISCONF", "NOREPLICAS", "ASK", "ERR"];

/// With neither a master nor a fault, the supervisor is about to connect.
#[derive(Clone, Default)]
pub struct Status {
    pub master: Option<MultiplexedConnection>,
    /// Why calls would fail. With a master, some may not: a full Redis still redeems ids.
    pub fault: Option<String>,
    /// A call has failed since the last check.
    pub needs_check: bool,
    /// How many connections have been made.
    pub connections: u64,
}

pub struct Supervisor {
    settings: Settings,
    /// What every key starts with.
    prefix: String,
    /// The scratch keys of the checks: a value and an index.
    probes: [String; 2],
    status: watch::Sender<Status>,
    connections: u64,
    /// The faults since Redis last worked. A set, because one cause can show as several in turn.
    logged_faults: HashSet<String>,
}

impl Supervisor {
    pub fn new(settings: &Settings, prefix: &str, status: watch::Sender<Status>) -> Self {
        Self {
            settings: settings.clone(),
            prefix: prefix.into(),
            probes: ["probe", "probes"].map(|name| format!("{prefix}{name}")),
            status,
            connections: 0,
            logged_faults: HashSet::new(),
        }
    }

    pub async fn run(mut self) -> Infallible {
        match self.settings.server.clone() {
            Server::Direct(address) => loop {
                self.attempt(Ok(address.clone()), None).await;
            },
            Server::Sentinel(sentinels) => {
                let watch = MasterWatch::start(&self.settings, &sentinels);
                loop {
                    self.attempt(watch.master().await, Some(&watch)).await;
                }
            }
            Server::Cluster(seeds) => {
                let mut cluster = Cluster::new(seeds);
                loop {
                    let master = cluster.master_of(&self.settings, &self.probes[0]).await;
                    self.attempt(master, None).await;
                }
            }
        }
    }

    /// Uses this master for as long as it works. Returns when the next attempt is due.
    async fn attempt(&mut self, master: LinkResult<Address>, sentinels: Option<&MasterWatch>) {
        let next_attempt = Instant::now() + RETRY_INTERVAL;
        let cause = match master {
            Ok(address) => tokio::select! {
                Err(cause) = self.connect(&address) => format!("{address}: {cause}"),
                Some(cause) = async { Some(sentinels?.moved_from(&address).await) } => cause,
            },
            Err(cause) => cause,
        };
        if self.status.borrow().master.is_some() {
            self.status.send_replace(Status {
                connections: self.connections,
                ..Status::default()
            });
            tracing::warn!(cause, "lost the connection to Redis");
        } else {
            self.publish(None, Some(cause));
        }
        sleep_until(next_attempt).await;
    }

    /// Every connection starts here, and so does every change of master. No call can use the
    /// connection until `monitor` has published it.
    async fn connect(&mut self, address: &Address) -> LinkResult<Infallible> {
        let opening = Connection::to_node(&self.settings, address);
        let mut connection = with_health_timeout(&self.settings, opening).await?;
        tokio::select! {
            // A server that refuses and then hangs up has said why.
            biased;
            failure = self.monitor(address, connection.commands.clone()) => failure,
            () = connection.closed() => Err("the server hung up".into()),
        }
    }

    async fn monitor(
        &mut self,
        address: &Address,
        mut redis: MultiplexedConnection,
    ) -> LinkResult<Infallible> {
        let establishing = generation::establish(&mut redis, &self.prefix, self.connections == 0);
        let established = with_health_timeout(&self.settings, establishing).await;
        let mut refusal = self.check(&mut redis, true).await?;
        // The check's error comes first, since it names a missing right.
        established.map_err(|cause| refusal.clone().unwrap_or(cause))?;
        self.connections += 1;
        tracing::info!(%address, "connected to Redis");
        self.logged_faults.clear();
        self.publish(Some(redis.clone()), refusal.clone());
        let (mut beats, mut retry_in) = (0, RETRY_INTERVAL);
        loop {
            let pause;
            (pause, retry_in) = match refusal {
                Some(_) => (retry_in, LONGEST_RETRY_INTERVAL.min(2 * retry_in)),
                None => (self.settings.heartbeat_interval, RETRY_INTERVAL),
            };
            let has_call_failed = timeout(pause, self.check_requested()).await.is_ok();
            beats += 1;
            let is_full = has_call_failed || refusal.is_some() || beats % BEATS_PER_FULL_CHECK == 0;
            refusal = self.check(&mut redis, is_full).await?;
            self.publish(Some(redis.clone()), refusal.clone());
        }
    }

    async fn check_requested(&self) {
        sleep(RETRY_INTERVAL).await;
        let mut status = self.status.subscribe();
        let _ = status.wait_for(|status| status.needs_check).await;
    }

    /// Returns why Redis refuses calls, if it does. Fails if the connection should be replaced.
    async fn check(
        &self,
        redis: &mut MultiplexedConnection,
        is_full: bool,
    ) -> LinkResult<Option<String>> {
        let commands = async {
            // The heartbeat is a write that changes nothing. Unlike `PING`, it fails on a read-only standby,
            // on a full Redis, and for a user who may not touch our keys.
            let heartbeat = (&self.probes[0], 1, "XX");
            cmd("SET").arg(heartbeat).exec_async(redis).await?;
            if is_full {
                let every_command = script::call("check", &self.probes, None::<u8>);
                every_command.invoke_async::<()>(redis).await?;
            }
            redis::RedisResult::Ok(())
        };
        let checking = async {
            match commands.await {
                Err(error) if error.code().is_some_and(|code| REFUSALS.contains(&code)) => {
                    Ok(Some(describe(&self.settings, &error)))
                }
                outcome => outcome.map(|()| None),
            }
        };
        with_health_timeout(&self.settings, checking).await
    }

    fn publish(&mut self, master: Option<MultiplexedConnection>, fault: Option<String>) {
        match &fault {
            Some(cause) if self.logged_faults.insert(cause.clone()) => {
                tracing::error!(%cause, "cannot use Redis, and will keep trying");
            }
            None if !self.logged_faults.is_empty() => {
                self.logged_faults.clear();
                tracing::info!("Redis accepts calls again");
            }
            _ => {}
        }
        self.status.send_replace(Status {
            master,
            fault,
            needs_check: false,
            connections: self.connections,
        });
    }
}
