//! Warnings about how the server is set up. Redis's defaults suit a database, not short-lived records.

use std::collections::HashMap;

use redis::aio::MultiplexedConnection;
use redis::{RedisResult, cmd};
use tracing::warn;

/// Fails where the server hides its config, as hosted ones do.
pub async fn log(redis: &mut MultiplexedConnection) -> RedisResult<()> {
    let mut config = HashMap::<String, String>::new();
    // Before Redis 7, one command takes one name.
    for name in ["maxmemory", "maxmemory-policy", "save"] {
        let mut get = cmd("CONFIG");
        let value: HashMap<_, _> = get.arg("GET").arg(name).query_async(redis).await?;
        config.extend(value);
    }
    let value = |name| config.get(name).map(String::as_str);
    if value("maxmemory") == Some("0") || value("maxmemory-policy") == Some("noeviction") {
        warn!(
            "a flood of challenges could fill Redis. Give it a maxmemory, and maxmemory-policy volatile-ttl"
        );
    }
    if value("save").is_some_and(|schedule| !schedule.is_empty()) {
        warn!(
            "Redis saves snapshots, so after a crash it would bring spent ids back. Give it save \"\""
        );
    }
    Ok(())
}
