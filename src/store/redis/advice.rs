//! Warnings about how the server is set up. Redis's defaults suit a database, not short-lived records.

use std::collections::HashMap;

use redis::aio::MultiplexedConnection;
use redis::{InfoDict, RedisResult, cmd};
use tracing::warn;

use crate::store::Bounds;

// The terms of the rule in docs/reference/redis.md, in bytes.
const BASE: u64 = 3_000_000;
const PER_RECORD: u64 = 1100;
const PER_BUCKET: u64 = 400;

/// Fails where the server hides its config, as hosted ones do.
pub async fn log(redis: &mut MultiplexedConnection, bounds: Bounds) -> RedisResult<()> {
    let info: RedisResult<InfoDict> = cmd("INFO").arg("memory").query_async(redis).await;
    let maxmemory: Option<u64> = match info {
        Ok(info) => info.get("maxmemory"),
        Err(_) => config(redis, "maxmemory").await?.parse().ok(),
    };
    // Ids are left out, because each costs its sender a solved challenge.
    let flood = BASE + bounds.max_live as u64 * PER_RECORD + bounds.max_buckets as u64 * PER_BUCKET;
    if let Some(maxmemory) = maxmemory.filter(|bytes| (1..flood).contains(bytes)) {
        warn!(
            "a flood on one site could take {} MB of Redis, whose maxmemory is {} MB. Lower max_live and max_meters, or raise maxmemory",
            flood.div_ceil(1_000_000),
            maxmemory / 1_000_000
        );
    }
    if !config(redis, "save").await?.is_empty() {
        warn!(
            "Redis saves snapshots, so after a crash it would bring spent ids back. Give it save \"\""
        );
    }
    Ok(())
}

async fn config(redis: &mut MultiplexedConnection, name: &str) -> RedisResult<String> {
    let mut get = cmd("CONFIG");
    let mut values: HashMap<String, String> = get.arg(("GET", name)).query_async(redis).await?;
    Ok(values.remove(name).unwrap_or_default())
}
