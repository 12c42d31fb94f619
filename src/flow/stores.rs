//! What the steps that judge a visitor read from and write to.

use std::sync::Arc;

use crate::clock::Millis;
use crate::policy::site::Site;
use crate::policy::{ConsoleRules, Limiter, Limits, ServiceKey};
use crate::store::{Result, Store};

#[derive(Clone)]
pub struct Stores {
    pub live: Arc<dyn Store>,
    pub console_rules: Arc<ConsoleRules>,
    pub service_key: Arc<ServiceKey>,
}

impl Stores {
    pub(super) async fn limiter<'a>(
        &'a self,
        site: &Site,
        limits: &'a Limits,
        now: Millis,
    ) -> Result<Limiter<'a>> {
        Ok(Limiter {
            limits,
            store: &*self.live,
            key: self.service_key.get().await?,
            site: site.id,
            now,
        })
    }
}
