//! What the API's handlers share.

use std::net::IpAddr;
use std::sync::Arc;

use axum::body::Body;
use axum::http::request::Parts;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::config::{Config, ConsoleSites, CurrentConfig};
use crate::flow::Flow;
use crate::store::Store;
use crate::telemetry::{Subject, Telemetry};
use crate::web::{ApiError, body, json, peer};

pub struct Api {
    pub config: CurrentConfig,
    pub sites: Arc<ConsoleSites>,
    pub flow: Arc<Flow>,
    /// Only for `/readyz`.
    pub store: Arc<dyn Store>,
    pub telemetry: Arc<Telemetry>,
}

/// What may still be read of a request that has a fault in another field.
#[derive(Deserialize)]
struct SiteOnly {
    sitekey: Option<String>,
}

impl Api {
    /// Who sent a request. A set-up that hides this is reported.
    pub(super) fn address(&self, config: &Config, request: &Parts) -> IpAddr {
        peer::visitor_address(&config.proxies, &self.telemetry, request)
    }

    /// Ignores the content type, because the widget sends `text/plain` to avoid a CORS preflight.
    pub(super) async fn read_json<T: DeserializeOwned>(
        &self,
        step: &'static str,
        address: Option<IpAddr>,
        body: Body,
    ) -> Result<T, ApiError> {
        let refuse = |error: ApiError, site: Option<SiteOnly>| {
            // A challenge that names no site is for the first one.
            let default = (step == "challenge").then(String::new);
            let sitekey = site.and_then(|site| site.sitekey.or(default));
            let subject = Subject {
                claimed_site: sitekey.and_then(|key| self.config.get().sites.id_of(&key)),
                address,
                detail: Some(json::without_values(error.message())),
                ..Subject::default()
            };
            let reference = self.telemetry.refuse_for(&subject, step, error.code);
            error.with_reference(Some(reference))
        };
        let bytes = body::read(body).await;
        let bytes = bytes.map_err(|error| refuse(error.into(), None))?;
        json::parse(&bytes).map_err(|error| refuse(error, json::parse(&bytes).ok()))
    }
}
