//! The shared store: Redis or Valkey. Each operation is one script, and so atomic.
//!
//! Time is how long Redis says that a key has left, so replicas need not agree on the time of day.
//!
//! The redis crate speaks the protocol, but does not make the connections. Its TLS cannot pin a
//! self-signed certificate, and `supervisor`, `sentinel` and `cluster` say what else it lacks.

mod cluster;
mod connection;
mod generation;
mod link;
mod persistence;
mod records;
mod script;
mod sentinel;
mod settings;
mod store;
mod supervisor;
mod tls;

pub use settings::{Address, Login, Sentinels, Server, Settings};
pub use store::RedisStore;
pub use tls::{Identity, Tls, Trust};

#[cfg(test)]
mod tests;
