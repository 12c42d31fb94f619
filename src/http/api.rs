//! What the API's handlers share.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::{Arc, LazyLock};

use axum::body::Body;
use axum::extract::ConnectInfo;
use axum::http::HeaderValue;
use axum::http::header::ORIGIN;
use axum::http::request::Parts;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::config::{Config, CurrentConfig};
use crate::flow::Flow;
use crate::policy::address::{Ranges, Unreadable};
use crate::policy::site::is_local_origin;
use crate::store::Store;
use crate::telemetry::{ProxyFault, Subject, Telemetry};
use crate::web::{ApiError, body, json};

static PRIVATE: LazyLock<Ranges> = LazyLock::new(Ranges::private);

pub struct Api {
    pub config: CurrentConfig,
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
        let (proxies, headers) = (&config.proxies, &request.headers);
        let report = |fault| self.telemetry.proxy_fault(fault, &proxies.header);
        let Some(ConnectInfo(peer)) = request.extensions.get::<ConnectInfo<SocketAddr>>() else {
            report(ProxyFault::NoPeer);
            return Ipv4Addr::UNSPECIFIED.into();
        };
        let peer = peer.ip().to_canonical();
        // A script or a browser on the proxy's own machine may ask the service directly.
        let origin = headers.get(ORIGIN).map(HeaderValue::as_bytes);
        let is_from_afar = || origin.is_some_and(|origin| !is_local_origin(origin));
        match (
            proxies.trusted.contains(peer),
            headers.contains_key(&proxies.header),
        ) {
            (true, false) if is_from_afar() => report(ProxyFault::NoHeader(peer)),
            (false, true) if PRIVATE.contains(peer) => report(ProxyFault::Unlisted(peer)),
            _ => {}
        }
        let lines = headers.get_all(&proxies.header).iter();
        let found = proxies.client(peer, lines.map(HeaderValue::as_bytes));
        found.unwrap_or_else(|Unreadable { proxy }| {
            report(ProxyFault::Unreadable(proxy));
            proxy
        })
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
