//! One connection to one server.
//!
//! It opens its own socket, because a connection made by the redis crate does not report a hang-up
//! (except over RESP3, which some proxies lack). The next command would be lost to it.

use redis::aio::MultiplexedConnection;
use redis::{AsyncConnectionConfig, ErrorKind, RedisConnectionInfo, RedisError, RedisResult};
use tokio::io::{AsyncRead, AsyncWrite};
use tokio::net::TcpStream;
use tokio::task::JoinSet;

use super::{Address, Login, Settings};

/// Dropping it closes the socket, and fails the commands under way.
pub struct Connection {
    pub commands: MultiplexedConnection,
    reader: JoinSet<()>,
}

impl Connection {
    pub async fn open(
        settings: &Settings,
        address: &Address,
        login: &Login,
        database: u32,
    ) -> RedisResult<Self> {
        let mut handshake = RedisConnectionInfo::default()
            .set_db(database.into())
            .set_skip_set_lib_name();
        if let Some(username) = &login.username {
            handshake = handshake.set_username(username.expose());
        }
        if let Some(password) = &login.password {
            handshake = handshake.set_password(password.expose());
        }
        let socket = TcpStream::connect((address.host.as_str(), address.port)).await?;
        socket.set_nodelay(true)?;
        let Some(tls) = &settings.tls else {
            return Self::over(socket, &handshake).await;
        };
        Self::over(tls.connect(&address.host, socket).await?, &handshake).await
    }

    async fn over(
        stream: impl AsyncRead + AsyncWrite + Send + Unpin + 'static,
        handshake: &RedisConnectionInfo,
    ) -> RedisResult<Self> {
        let untimed = AsyncConnectionConfig::new().set_response_timeout(None);
        let (commands, reading) =
            MultiplexedConnection::new_with_config(handshake, stream, untimed).await?;
        let reader = JoinSet::from_iter([reading]);
        Ok(Self { commands, reader })
    }

    pub async fn closed(&mut self) {
        self.reader.join_next().await;
    }
}

/// Runs a connection attempt or a heartbeat. The error is safe to log.
pub async fn with_health_timeout<T>(
    settings: &Settings,
    step: impl Future<Output = RedisResult<T>>,
) -> Result<T, String> {
    let limit = settings.timeout.max(settings.health_timeout);
    match tokio::time::timeout(limit, step).await {
        Ok(outcome) => outcome.map_err(describe),
        Err(_) => Err(format!("no answer within {limit:?}")),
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
