//! Chooses between the memory store and Redis.

use std::sync::Arc;

use super::live::{Bounds, MemoryStore, Store};
use super::redis;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// `None` for the memory store.
    pub redis: Option<redis::Settings>,
    pub bounds: Bounds,
}

/// Needs a Tokio runtime. A Redis that is down is no error here: calls fail until it is up.
///
/// A record in a later format than `newest_format` was written by a newer replica. Reading that
/// record fails, and leaves it for a replica that knows the format.
pub fn open(settings: &Settings, newest_format: u8) -> Arc<dyn Store> {
    match &settings.redis {
        Some(redis) => Arc::new(redis::RedisStore::open(
            redis,
            settings.bounds,
            newest_format,
        )),
        None => Arc::new(MemoryStore::new(settings.bounds)),
    }
}
