//! What the steps that judge a visitor read from and write to.

use std::sync::Arc;

use crate::clock::Millis;
use crate::policy::{ConsoleRules, Limiter, Request, ServiceKey};
use crate::store::{Result, Store};

#[derive(Clone)]
pub struct Stores {
    pub live: Arc<dyn Store>,
    pub console_rules: Arc<ConsoleRules>,
    pub service_key: Arc<ServiceKey>,
}

impl Stores {
    pub async fn limiter<'a>(&'a self, request: &Request<'a>, now: Millis) -> Result<Limiter<'a>> {
        Ok(Limiter {
            limits: request.limits,
            store: &*self.live,
            key: self.service_key.get().await?,
            site: request.site.id,
            people: request.matches.people(),
            now,
        })
    }
}
