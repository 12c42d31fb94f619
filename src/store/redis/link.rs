//! Runs scripts on one master, over the connection that the supervisor keeps.
//!
//! A call that breaks off or times out may have run, so it is never sent again: a second take would
//! find nothing, and a second increment would count twice. Only `NOSCRIPT` and `MOVED`
//! lead to another try, since they say that the call did not run.

use std::convert::Infallible;
use std::fmt::Display;
use std::sync::Arc;

use redis::aio::MultiplexedConnection;
use redis::{FromRedisValue, ScriptInvocation, ToRedisArgs};
use tokio::sync::watch;
use tokio::task::JoinSet;

use super::connection::{LinkResult, describe, within};
use super::settings::Settings;
use super::supervisor::{Status, Supervisor};
use super::{persistence, script};
use crate::store::{Result, StoreError};

pub struct Link {
    settings: Settings,
    /// What every key starts with.
    prefix: String,
    status: watch::Sender<Status>,
    _supervisor: JoinSet<Infallible>,
}

impl Link {
    pub fn start(settings: &Settings, hash_tag: &str) -> Arc<Self> {
        let prefix = format!("{}v1:{hash_tag}", settings.prefix);
        let status = watch::Sender::default();
        let supervisor = Supervisor::new(settings, &prefix, status.clone());
        Arc::new(Self {
            settings: settings.clone(),
            prefix,
            status,
            _supervisor: JoinSet::from_iter([supervisor.run()]),
        })
    }

    pub fn key(&self, kind: impl Display, name: impl Display) -> String {
        format!("{}{kind}:{name}", self.prefix)
    }

    pub async fn run<T: FromRedisValue>(
        &self,
        operation: &str,
        keys: impl ToRedisArgs,
        arguments: impl ToRedisArgs,
    ) -> Result<T> {
        let call = script::call(operation, keys, arguments);
        let outcome = self.in_time(self.send(&call)).await;
        outcome.inspect_err(|_| self.request_check())
    }

    /// The outcome of the latest check. This sends no command, so a probe may ask at any rate.
    pub async fn ready(&self) -> Result<()> {
        self.in_time(self.checked_master()).await.map(drop)
    }

    pub async fn why_transient(&self) -> Result<Option<String>> {
        self.in_time(async {
            let reason = persistence::why_transient(&mut self.checked_master().await?).await;
            reason.map_err(|error| describe(&self.settings, &error))
        })
        .await
    }

    pub fn connections(&self) -> u64 {
        self.status.borrow().connections
    }

    async fn send<T: FromRedisValue>(&self, call: &ScriptInvocation<'_>) -> LinkResult<T> {
        let Status { master, fault, .. } = self.wait_for(|status| status.master.is_some()).await;
        let mut redis = master.ok_or_else(|| fault.unwrap_or_default())?;
        let reply = match call.invoke_async(&mut redis).await {
            Err(error) if error.code() == Some("MOVED") => {
                // The check is redirected too, which makes the supervisor find the new master.
                self.request_check();
                call.invoke_async(&mut self.checked_master().await?).await
            }
            reply => reply,
        };
        reply.map_err(|error| describe(&self.settings, &error))
    }

    async fn checked_master(&self) -> LinkResult<MultiplexedConnection> {
        let is_checked = |status: &Status| status.master.is_some() && !status.needs_check;
        let Status { master, fault, .. } = self.wait_for(is_checked).await;
        let healthy = master.filter(|_| fault.is_none());
        healthy.ok_or_else(|| fault.unwrap_or_default())
    }

    /// A known fault ends the wait too, so that calls do not pile up while Redis is down.
    async fn wait_for(&self, wanted: impl Fn(&Status) -> bool) -> Status {
        let mut receiver = self.status.subscribe();
        let status = receiver.wait_for(|status| status.fault.is_some() || wanted(status));
        status.await.expect("self holds a sender").clone()
    }

    fn request_check(&self) {
        self.status
            .send_if_modified(|status| !std::mem::replace(&mut status.needs_check, true));
    }

    async fn in_time<T>(&self, step: impl Future<Output = LinkResult<T>>) -> Result<T> {
        let outcome = within(self.settings.timeout, step).await;
        outcome.map_err(|cause| StoreError(format!("Redis: {cause}")))
    }
}
