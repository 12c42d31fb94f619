//! Between steps two and three: a widget asks whether its id is still good.
//!
//! This writes nothing and counts against no limit, so a widget may ask as often as it needs to.

use super::id::VerificationId;
use super::record::{self, Pass};
use super::telemetry::RequestLabels;
use super::{Refusal, Service, test_keys};
use crate::config::Config;

impl Service {
    pub(super) async fn is_live<'a>(
        &self,
        config: &'a Config,
        id: &str,
        labels: &mut RequestLabels<'a>,
    ) -> Result<bool, Refusal> {
        let Some((site, id)) = VerificationId::find_site(id, config.sites.all()) else {
            return Ok(false);
        };
        *labels = RequestLabels::new(site, "");
        let found = self.store.peek_id(id.key(), self.clock.now()).await;
        // Decoded, because `/verify` accepts no record that it cannot read.
        let pass = found.and_then(record::decode_found::<Pass>);
        let pass = pass.map_err(|error| self.store_failed(error))?;
        Ok(pass.is_some() || test_keys::ids_stay_live(config, site))
    }
}
