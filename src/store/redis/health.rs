//! Finds out whether Redis would let a challenge be issued and answered.

use redis::{RedisError, RedisResult, cmd};
use tokio::sync::watch;

use super::connection::describe;
use super::script;
use super::session::Commands;

/// What a check found on a connection that works.
#[derive(Clone, Default, PartialEq)]
pub struct Health {
    /// Why some calls would fail. Others may not: a full Redis still lets an id be redeemed.
    pub refusal: Option<String>,
    /// Why the script must do without indexes, as for a user with the first release's rights.
    pub no_indexes: Option<String>,
}

impl Health {
    /// A write that changes nothing. Unlike `PING`, it fails on a standby, on a full Redis and for a
    /// user who may not touch our keys. Returns whether it passed.
    pub async fn beat(
        &mut self,
        redis: &mut Commands,
        [key, _]: &[String; 2],
    ) -> RedisResult<bool> {
        let written = cmd("SET").arg((key, 1, "XX")).exec_async(redis).await;
        Ok(self.note(written)?.is_some())
    }

    /// A heartbeat, and then every command in use.
    pub async fn check(&mut self, redis: &mut Commands, probes: &[[String; 2]]) -> RedisResult<()> {
        self.refusal = None;
        for probe in probes {
            self.beat(redis, probe).await?;
            let check = script::call("check", true, probe, None::<u8>);
            if let Some(no_indexes) = self.note(check.invoke_async(redis).await)? {
                self.no_indexes = no_indexes;
            }
        }
        Ok(())
    }

    /// Keeps a refusal, and passes on any error that another connection might not have.
    fn note<T>(&mut self, outcome: RedisResult<T>) -> RedisResult<Option<T>> {
        match outcome {
            Err(error) if is_refusal(&error) => {
                self.refusal = Some(describe(error));
                Ok(None)
            }
            outcome => outcome.map(Some),
        }
    }
}

fn is_refusal(error: &RedisError) -> bool {
    matches!(
        error.code(),
        Some("OOM" | "NOPERM" | "MISCONF" | "NOREPLICAS" | "TRYAGAIN" | "ERR")
    )
}

/// A flag that asks the supervisor for a health check. A failed call raises it, and the check clears it.
#[derive(Clone, Default)]
pub struct CheckRequest(watch::Sender<bool>);

impl CheckRequest {
    pub fn raise(&self) {
        self.0
            .send_if_modified(|is_raised| !std::mem::replace(is_raised, true));
    }

    pub fn clear(&self) {
        self.0.send_replace(false);
    }

    pub async fn raised(&self) {
        let _ = self.0.subscribe().wait_for(|&is_raised| is_raised).await;
    }

    pub async fn cleared(&self) {
        let _ = self.0.subscribe().wait_for(|&is_raised| !is_raised).await;
    }
}
