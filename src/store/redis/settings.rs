//! Where Redis is, and how to talk to it.

use std::fmt;
use std::time::Duration;

use super::tls::Tls;

#[derive(Clone, Debug, PartialEq)]
pub struct Settings {
    pub server: Server,
    pub login: Login,
    pub database: u32,
    pub tls: Option<Tls>,
    pub prefix: String,
    /// For one call.
    pub timeout: Duration,
    /// Heartbeats find a frozen, full or demoted server while no call does. With the checks among
    /// them, they must stay under 200,000 commands a month.
    pub heartbeat_interval: Duration,
    /// The timeout to connect or to answer a heartbeat, unless `timeout` is longer. A brief stall
    /// then fails calls, but keeps the connection.
    pub health_timeout: Duration,
}

impl Settings {
    pub fn new(server: Server) -> Self {
        Self {
            server,
            login: Login::default(),
            database: 0,
            tls: None,
            prefix: "sudoku-captcha:".into(),
            // Most requests make up to three calls, and should have their reply within 2 s.
            timeout: Duration::from_millis(600),
            heartbeat_interval: Duration::from_secs(20),
            health_timeout: Duration::from_secs(2),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Server {
    Direct(Address),
    Sentinel(Sentinels),
    /// Some of its nodes, and at least one.
    Cluster(Vec<Address>),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sentinels {
    pub master_name: String,
    pub addresses: Vec<Address>,
    pub login: Login,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Address {
    pub host: String,
    pub port: u16,
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self { host, port } if host.contains(':') => write!(f, "[{host}]:{port}"),
            Self { host, port } => write!(f, "{host}:{port}"),
        }
    }
}

#[derive(Clone, Default, PartialEq)]
pub struct Login {
    pub username: Option<String>,
    pub password: Option<String>,
}

/// Hides the user name too, since `redis://PASSWORD@host` is a common slip.
impl fmt::Debug for Login {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Login").finish_non_exhaustive()
    }
}
