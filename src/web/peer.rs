//! Who sent a request.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::LazyLock;

use axum::extract::ConnectInfo;
use axum::http::header::ORIGIN;
use axum::http::request::Parts;
use axum::http::{HeaderMap, HeaderValue};

use crate::policy::Headers;
use crate::policy::address::{Proxies, Ranges, Unreadable};
use crate::policy::site::is_local_origin;
use crate::telemetry::{ProxyFault, Telemetry};

static PRIVATE: LazyLock<Ranges> = LazyLock::new(Ranges::private);

/// The other end of the connection. `None` if the application that mounts the router hides it.
pub fn address(request: &Parts) -> Option<IpAddr> {
    let ConnectInfo(peer) = request.extensions.get::<ConnectInfo<SocketAddr>>()?;
    Some(peer.ip().to_canonical())
}

/// The visitor's address, from behind any trusted proxies. A set-up that hides it is reported.
pub fn visitor_address(proxies: &Proxies, telemetry: &Telemetry, request: &Parts) -> IpAddr {
    let headers = &request.headers;
    let report = |fault| telemetry.proxy_fault(fault, &proxies.header);
    let Some(peer) = address(request) else {
        report(ProxyFault::NoPeer);
        return Ipv4Addr::UNSPECIFIED.into();
    };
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

impl Headers for HeaderMap {
    fn lines(&self, name: &str) -> Vec<&[u8]> {
        self.get_all(name)
            .iter()
            .map(HeaderValue::as_bytes)
            .collect()
    }
}
