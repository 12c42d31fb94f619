//! One connection to one server.
//!
//! The socket is ours, because the redis crate reports a hang-up only over RESP3, which some proxies
//! lack. The next call would be lost to it.

use std::time::Duration;

use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, ErrorKind, RedisConnectionInfo, RedisError, RedisResult};
use socket2::{SockRef, TcpKeepalive};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::task::JoinSet;

use super::settings::{Address, Login, Server, Settings};

/// The error is a cause that is safe to log.
pub type LinkResult<T> = Result<T, String>;

/// The kernel finds a dead route, and keeps a firewall from forgetting a live one, with no command.
const KEEPALIVE: TcpKeepalive = TcpKeepalive::new()
    .with_time(Duration::from_secs(5))
    .with_interval(Duration::from_secs(1));

/// Dropping a connection closes the socket, and fails the commands under way.
pub struct Connection {
    pub commands: MultiplexedConnection,
    reader: JoinSet<()>,
}

impl Connection {
    /// To a server that holds data, as opposed to a sentinel.
    pub async fn to_node(settings: &Settings, address: &Address) -> RedisResult<Self> {
        Self::open(settings, address, &settings.login, settings.database).await
    }

    pub async fn open(
        settings: &Settings,
        address: &Address,
        login: &Login,
        database: u32,
    ) -> RedisResult<Self> {
        let (handshake, stream) = (handshake(login, database), dial(settings, address).await?);
        let untimed = AsyncConnectionConfig::new().set_response_timeout(None);
        let (commands, reading) =
            MultiplexedConnection::new_with_config(&handshake, stream, untimed).await?;
        let reader = JoinSet::from_iter([reading]);
        Ok(Self { commands, reader })
    }

    pub async fn closed(&mut self) {
        self.reader.join_next().await;
    }
}

trait Stream: AsyncRead + AsyncWrite + Send + Unpin {}

impl<T: AsyncRead + AsyncWrite + Send + Unpin> Stream for T {}

async fn dial(settings: &Settings, address: &Address) -> RedisResult<Box<dyn Stream>> {
    let socket = TcpStream::connect((address.host.as_str(), address.port)).await?;
    socket.set_nodelay(true)?;
    SockRef::from(&socket).set_tcp_keepalive(&KEEPALIVE)?;
    Ok(match &settings.tls {
        Some(tls) => Box::new(tls.connect(&address.host, socket).await?),
        None => Box::new(socket),
    })
}

fn handshake(login: &Login, database: u32) -> RedisConnectionInfo {
    let mut handshake = RedisConnectionInfo::default()
        .set_db(database.into())
        .set_skip_set_lib_name();
    if let Some(username) = &login.username {
        handshake = handshake.set_username(username);
    }
    if let Some(password) = &login.password {
        handshake = handshake.set_password(password);
    }
    handshake
}

pub async fn within<T>(
    limit: Duration,
    step: impl Future<Output = LinkResult<T>>,
) -> LinkResult<T> {
    let outcome = tokio::time::timeout(limit, step).await;
    outcome.unwrap_or_else(|_| Err(format!("no answer within {limit:?}")))
}

/// Runs a connection attempt or a check.
pub async fn with_health_timeout<T>(
    settings: &Settings,
    step: impl Future<Output = RedisResult<T>>,
) -> LinkResult<T> {
    let described = async { step.await.map_err(|error| describe(settings, &error)) };
    within(settings.timeout.max(settings.health_timeout), described).await
}

pub fn describe(settings: &Settings, error: &RedisError) -> String {
    if error.is_connection_dropped() {
        return format!("the connection broke ({error})");
    }
    let mut text = error.to_string();
    // A server that does not know AUTH quotes its arguments.
    if error.kind() == ErrorKind::AuthenticationFailed {
        text.truncate(text.find(['\'', '`']).unwrap_or(text.len()));
    }
    match error.code() {
        Some("OOM") => {
            format!("it is full; raise maxmemory ({text})")
        }
        Some("MOVED" | "CROSSSLOT") if !matches!(settings.server, Server::Cluster(_)) => {
            format!("it is a cluster, which needs redis.cluster = true ({text})")
        }
        _ => text,
    }
}
