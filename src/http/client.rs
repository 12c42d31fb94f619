//! Who sent a request, and a warning when the set-up hides that.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::LazyLock;

use axum::extract::ConnectInfo;
use axum::http::HeaderValue;
use axum::http::header::ORIGIN;
use axum::http::request::Parts;

use super::App;
use crate::guard::Ranges;

static PRIVATE: LazyLock<Ranges> = LazyLock::new(Ranges::private);

pub fn address(app: &App, request: &Parts) -> IpAddr {
    let may_warn = || app.address_warning.is_due(app.service.clock.now());
    let Some(ConnectInfo(peer)) = request.extensions.get::<ConnectInfo<SocketAddr>>() else {
        if may_warn() {
            tracing::warn!(
                "the peer's address is unknown, so all visitors share one limit. \
                 Serve the router with into_make_service_with_connect_info::<SocketAddr>()"
            );
        }
        return Ipv4Addr::UNSPECIFIED.into();
    };
    let (peer, config) = (peer.ip().to_canonical(), app.service.config());
    let proxies = &config.proxies;
    let header = &proxies.header;
    let (has_header, is_trusted) = (
        request.headers.contains_key(header),
        proxies.trusted.contains(peer),
    );
    // Without an `Origin` it may be a script on the proxy's own machine.
    if is_trusted && !has_header && request.headers.contains_key(ORIGIN) && may_warn() {
        tracing::warn!(
            "the trusted proxy {peer} sends no {header}, so all visitors behind it share one limit. \
             Have it set that header, or correct client_ip_header"
        );
    }
    if has_header && !is_trusted && PRIVATE.contains(peer) && may_warn() {
        tracing::warn!(
            "{peer} sends {header} but is not a trusted proxy, so all visitors behind it share one limit. \
             If it is your proxy, add this line to the config: trusted_proxies = [\"{peer}\"]"
        );
    }
    proxies.client(
        peer,
        request
            .headers
            .get_all(header)
            .iter()
            .map(HeaderValue::as_bytes),
    )
}
