//! How many connections the server keeps, and how long it waits for them.

use std::time::Duration;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Settings {
    pub max_connections: usize,
    pub timeouts: Timeouts,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Timeouts {
    /// For a new connection's first byte, and then for the rest of a request's head.
    pub head: Duration,
    /// Longer than the routes wait for a body, so that they can still reply.
    pub body: Duration,
    /// For the client to take a reply.
    pub write: Duration,
    /// For the next request. Longer than proxies keep an idle connection, or a request could meet a
    /// closing one. Cloudflare keeps one for 900 s.
    pub idle: Duration,
    /// For the requests under way at shutdown. Until it is over nobody new is served, and the live
    /// data is not saved.
    pub shutdown: Duration,
    /// How often connections are checked against these.
    pub check_interval: Duration,
}

impl Default for Settings {
    fn default() -> Self {
        Self {
            max_connections: 4096,
            timeouts: Timeouts {
                head: Duration::from_secs(10),
                body: Duration::from_secs(20),
                write: Duration::from_secs(20),
                idle: Duration::from_secs(920),
                shutdown: Duration::from_secs(3),
                check_interval: Duration::from_secs(1),
            },
        }
    }
}
