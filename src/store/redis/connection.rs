//! One connection to one server.
//!
//! The client library's own ways to connect hide the task that reads the socket. Holding it is what
//! tells us that the server has hung up, before a command is lost to the dead connection.

use std::sync::Arc;
use std::time::Duration;

use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, ErrorKind, RedisConnectionInfo, RedisError, RedisResult};
use rustls::pki_types::ServerName;
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::task::JoinSet;
use tokio_rustls::TlsConnector;

use crate::config::store::{Address, Login, Redis};

/// The least time to connect or to answer a heartbeat. One slow moment should fail its own calls,
/// and not the connection.
const LEAST_PATIENCE: Duration = Duration::from_secs(2);

/// Dropping it closes the socket, and fails the commands under way.
pub struct Connection {
    pub commands: MultiplexedConnection,
    reader: JoinSet<()>,
}

impl Connection {
    pub async fn open(
        settings: &Redis,
        address: &Address,
        login: &Login,
        database: u32,
    ) -> RedisResult<Self> {
        let mut greeting = RedisConnectionInfo::default()
            .set_db(database.into())
            .set_skip_set_lib_name();
        if let Some(username) = &login.username {
            greeting = greeting.set_username(username.expose());
        }
        if let Some(password) = &login.password {
            greeting = greeting.set_password(password.expose());
        }
        let socket = TcpStream::connect((address.host.as_str(), address.port)).await?;
        socket.set_nodelay(true)?;
        let Some(tls) = &settings.tls else {
            return Self::over(socket, &greeting).await;
        };
        let name = ServerName::try_from(address.host.clone()).map_err(std::io::Error::other)?;
        let connector = TlsConnector::from(Arc::clone(&tls.client));
        Self::over(connector.connect(name, socket).await?, &greeting).await
    }

    async fn over(
        stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
        greeting: &RedisConnectionInfo,
    ) -> RedisResult<Self> {
        let untimed = AsyncConnectionConfig::new().set_response_timeout(None);
        let (commands, reading) =
            MultiplexedConnection::new_with_config(greeting, stream, untimed).await?;
        let reader = JoinSet::from_iter([reading]);
        Ok(Self { commands, reader })
    }

    pub async fn closed(&mut self) {
        self.reader.join_next().await;
    }
}

/// Bounds the upkeep of a connection. The error is safe to log.
pub async fn patiently<T>(
    settings: &Redis,
    step: impl Future<Output = RedisResult<T>>,
) -> Result<T, String> {
    let patience = settings.timeout.max(LEAST_PATIENCE);
    match tokio::time::timeout(patience, step).await {
        Ok(outcome) => outcome.map_err(describe),
        Err(_) => Err(format!("no answer within {patience:?}")),
    }
}

pub fn describe(error: RedisError) -> String {
    if error.is_connection_dropped() {
        return format!("the connection broke ({error})");
    }
    let mut text = error.to_string();
    // A server that does not know AUTH quotes its arguments.
    if error.kind() == ErrorKind::AuthenticationFailed {
        text.truncate(text.find(['\'', '`']).unwrap_or(text.len()));
    }
    text
}
