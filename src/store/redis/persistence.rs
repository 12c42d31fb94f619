//! Whether a Redis keeps the keys that have no expiry.

use std::collections::HashMap;

use redis::aio::MultiplexedConnection;
use redis::{Cmd, FromRedisValue, InfoDict, RedisResult, cmd};

/// Why it would not, and what to change. A server that does not tell is taken to keep them.
pub async fn why_transient(redis: &mut MultiplexedConnection) -> RedisResult<Option<String>> {
    let Some(info) = ask::<InfoDict>(redis, &cmd("INFO")).await? else {
        return Ok(None);
    };
    let policy: String = info.get("maxmemory_policy").unwrap_or_default();
    if policy.starts_with("allkeys") {
        return Ok(Some(format!(
            "Redis may evict any key; change its maxmemory-policy from {policy} to noeviction"
        )));
    }
    if info.get::<u8>("aof_enabled") != Some(0) {
        return Ok(None);
    }
    let snapshots =
        ask::<HashMap<String, String>>(redis, cmd("CONFIG").arg(&["GET", "save"])).await?;
    let saves_nothing =
        snapshots.is_some_and(|config| config.get("save").is_some_and(String::is_empty));
    Ok(saves_nothing.then(|| "Redis saves nothing to disk; give it `appendonly yes`".into()))
}

/// `None` if the server refuses the command, as hosted ones do.
async fn ask<T: FromRedisValue>(
    redis: &mut MultiplexedConnection,
    command: &Cmd,
) -> RedisResult<Option<T>> {
    match command.query_async(redis).await {
        Err(error) if error.code().is_some() => Ok(None),
        reply => reply.map(Some),
    }
}
