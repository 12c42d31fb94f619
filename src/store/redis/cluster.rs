//! Redis Cluster. The redis crate finds each slot's master and follows redirections.
//!
//! It would also resend a command whose connection broke. So it gets connections of our own, which
//! report that as an error that it does not retry. They also bring our TLS settings.

use std::collections::{BTreeMap, HashSet};
use std::io;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, Mutex};

use redis::aio::{ConnectionLike, MultiplexedConnection};
use redis::cluster::ClusterClient;
use redis::cluster_async::{ClusterConnection, Connect};
use redis::{
    AsyncConnectionConfig, Cmd, ConnectionAddr, ErrorKind, IntoConnectionInfo, Pipeline,
    RedisError, RedisFuture, RedisResult, Value,
};
use tokio::task::JoinSet;
use uuid::Uuid;

use super::connection::{Connection, describe, with_health_timeout};
use super::health::CheckRequest;
use super::{Address, Settings};
use crate::sync::lock;

/// The crate tells [`Node::connect_with_config`] only an address and a login. So each cluster is
/// listed here under a handle, which the crate passes on as the password.
static CLUSTERS: Mutex<BTreeMap<String, Arc<Shared>>> = Mutex::new(BTreeMap::new());

/// What a cluster's connections share.
struct Shared {
    settings: Settings,
    check_request: CheckRequest,
    /// The nodes that answered since the latest attempt to connect began.
    reached: Mutex<HashSet<Address>>,
}

pub struct Cluster {
    handle: String,
    shared: Arc<Shared>,
    configured: Vec<Address>,
    /// The nodes of the latest attempt that reached any, in case the configured ones are gone.
    remembered: Mutex<HashSet<Address>>,
}

impl Cluster {
    /// `seeds` is not empty.
    pub fn new(settings: &Settings, seeds: &[Address], check_request: CheckRequest) -> Self {
        let handle = Uuid::new_v4().to_string();
        let shared = Arc::new(Shared {
            settings: settings.clone(),
            check_request,
            reached: Mutex::default(),
        });
        lock(&CLUSTERS).insert(handle.clone(), Arc::clone(&shared));
        Self {
            handle,
            shared,
            configured: seeds.into(),
            remembered: Mutex::default(),
        }
    }

    /// Stands for the cluster in the log.
    pub fn address(&self) -> &Address {
        &self.configured[0]
    }

    pub async fn connect(&self) -> Result<ClusterConnection<Node>, String> {
        let seeds = self.seeds().into_iter();
        // Only a command that has not run is retried. Few, quick retries let the cause reach the log.
        let builder =
            ClusterClient::builder(seeds.map(|seed| ConnectionAddr::Tcp(seed.host, seed.port)))
                .password(&self.handle)
                .retries(4)
                .min_retry_wait(10)
                .max_retry_wait(50);
        let connecting = async { builder.build()?.get_async_generic_connection().await };
        let failed = |error| format!("{}: {}", self.address(), describe(error));
        connecting.await.map_err(failed)
    }

    fn seeds(&self) -> HashSet<Address> {
        let reached = std::mem::take(&mut *lock(&self.shared.reached));
        let mut remembered = lock(&self.remembered);
        if !reached.is_empty() {
            *remembered = reached;
        }
        remembered.iter().chain(&self.configured).cloned().collect()
    }
}

impl Drop for Cluster {
    fn drop(&mut self) {
        lock(&CLUSTERS).remove(&self.handle);
    }
}

/// A connection to one server of a cluster.
#[derive(Clone)]
pub struct Node {
    commands: MultiplexedConnection,
    shared: Arc<Shared>,
    is_closed: Arc<AtomicBool>,
    _watcher: Arc<JoinSet<()>>,
}

impl Node {
    async fn open(shared: Arc<Shared>, address: Address) -> RedisResult<Self> {
        let settings = &shared.settings;
        let opening = Connection::open(settings, &address, &settings.login, settings.database);
        let opened = with_health_timeout(settings, opening).await;
        let mut connection =
            opened.map_err(|cause| io::Error::other(format!("{address}: {cause}")))?;
        lock(&shared.reached).insert(address);

        let (commands, is_closed) = (connection.commands.clone(), Arc::<AtomicBool>::default());
        let (flag, check_request) = (Arc::clone(&is_closed), shared.check_request.clone());
        let watcher = async move {
            connection.closed().await;
            flag.store(true, Relaxed);
            check_request.raise();
        };
        Ok(Self {
            commands,
            shared,
            is_closed,
            _watcher: Arc::new(JoinSet::from_iter([watcher])),
        })
    }

    async fn send_once<T>(&self, sending: impl Future<Output = RedisResult<T>>) -> RedisResult<T> {
        if self.is_closed.load(Relaxed) {
            // Nothing was sent, so the crate may connect again and retry.
            return Err(io::Error::from(io::ErrorKind::BrokenPipe).into());
        }
        // A server's own errors, such as MOVED, arrive as values.
        let sent = with_health_timeout(&self.shared.settings, sending).await;
        sent.map_err(|cause| not_retried("a node failed", cause))
    }
}

fn not_retried(what: &'static str, cause: String) -> RedisError {
    (ErrorKind::Client, what, cause).into()
}

impl Connect for Node {
    fn connect_with_config<'a, T>(target: T, _: AsyncConnectionConfig) -> RedisFuture<'a, Self>
    where
        T: IntoConnectionInfo + Send + 'a,
    {
        Box::pin(async move {
            let target = target.into_connection_info()?;
            let handle = target.redis_settings().password().unwrap_or_default();
            let shared = lock(&CLUSTERS).get(handle).cloned();
            match (shared, target.addr().clone()) {
                (Some(shared), ConnectionAddr::Tcp(host, port)) => {
                    Self::open(shared, Address { host, port }).await
                }
                (_, address) => Err(not_retried("the store is closed", address.to_string())),
            }
        })
    }
}

impl ConnectionLike for Node {
    fn req_packed_command<'a>(&'a mut self, command: &'a Cmd) -> RedisFuture<'a, Value> {
        let mut redis = self.commands.clone();
        Box::pin(self.send_once(async move { redis.req_packed_command(command).await }))
    }

    fn req_packed_commands<'a>(
        &'a mut self,
        pipeline: &'a Pipeline,
        offset: usize,
        count: usize,
    ) -> RedisFuture<'a, Vec<Value>> {
        let mut redis = self.commands.clone();
        Box::pin(
            self.send_once(async move { redis.req_packed_commands(pipeline, offset, count).await }),
        )
    }

    fn get_db(&self) -> i64 {
        self.commands.get_db()
    }
}
