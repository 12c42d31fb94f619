//! Makes one server, a master that sentinels name, and a cluster look alike.

use redis::aio::{ConnectionLike, MultiplexedConnection};
use redis::cluster_async::ClusterConnection;
use redis::{Cmd, Pipeline, RedisFuture, Value};

use super::cluster::{Cluster, Node};
use super::connection::{Connection, with_health_timeout};
use super::health::CheckRequest;
use super::sentinel::MasterLocator;
use super::{Address, Server, Settings};

/// Dropping it ends the connection.
pub struct Session {
    pub address: Address,
    pub commands: Commands,
    /// `None` for a cluster, whose client owns its connections.
    connection: Option<Connection>,
}

pub struct Connector {
    settings: Settings,
    target: Target,
}

enum Target {
    Direct(Address),
    Sentinel(MasterLocator),
    Cluster(Cluster),
}

impl Connector {
    pub fn start(settings: &Settings, check_request: CheckRequest) -> Self {
        let target = match &settings.server {
            Server::Direct(address) => Target::Direct(address.clone()),
            Server::Sentinel(sentinels) => {
                Target::Sentinel(MasterLocator::start(settings, sentinels))
            }
            Server::Cluster(seeds) => Target::Cluster(Cluster::new(settings, seeds, check_request)),
        };
        let settings = settings.clone();
        Self { settings, target }
    }

    pub async fn connect(&self) -> Result<Session, String> {
        let address = match &self.target {
            Target::Direct(address) => address.clone(),
            Target::Sentinel(locator) => locator.master().await?,
            Target::Cluster(cluster) => {
                return Ok(Session {
                    address: cluster.address().clone(),
                    commands: Commands::Cluster(cluster.connect().await?),
                    connection: None,
                });
            }
        };
        let settings = &self.settings;
        let opening = Connection::open(settings, &address, &settings.login, settings.database);
        let opened = tokio::select! {
            opened = with_health_timeout(settings, opening) => opened,
            cause = self.moved_from(&address) => Err(cause),
        };
        let connection = opened.map_err(|cause| format!("{address}: {cause}"))?;
        Ok(Session {
            address,
            commands: Commands::Single(connection.commands.clone()),
            connection: Some(connection),
        })
    }

    /// Returns when the session is known to be over without a command, with the cause.
    pub async fn ended(&self, session: &mut Session) -> String {
        let Some(connection) = &mut session.connection else {
            return std::future::pending().await;
        };
        tokio::select! {
            () = connection.closed() => "the server hung up".into(),
            cause = self.moved_from(&session.address) => cause,
        }
    }

    async fn moved_from(&self, address: &Address) -> String {
        match &self.target {
            Target::Sentinel(locator) => locator.moved_from(address).await,
            Target::Direct(_) | Target::Cluster(_) => std::future::pending().await,
        }
    }
}

#[derive(Clone)]
pub enum Commands {
    Single(MultiplexedConnection),
    Cluster(ClusterConnection<Node>),
}

impl Commands {
    fn inner(&mut self) -> &mut dyn ConnectionLike {
        match self {
            Self::Single(redis) => redis,
            Self::Cluster(redis) => redis,
        }
    }
}

impl ConnectionLike for Commands {
    fn req_packed_command<'a>(&'a mut self, command: &'a Cmd) -> RedisFuture<'a, Value> {
        self.inner().req_packed_command(command)
    }

    fn req_packed_commands<'a>(
        &'a mut self,
        pipeline: &'a Pipeline,
        offset: usize,
        count: usize,
    ) -> RedisFuture<'a, Vec<Value>> {
        self.inner().req_packed_commands(pipeline, offset, count)
    }

    fn get_db(&self) -> i64 {
        match self {
            Self::Single(redis) => redis.get_db(),
            Self::Cluster(redis) => redis.get_db(),
        }
    }
}
