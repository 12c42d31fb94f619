//! Who sent a request, and a warning when the set-up hides that.

use std::net::{IpAddr, Ipv4Addr, SocketAddr};
use std::sync::LazyLock;

use axum::extract::ConnectInfo;
use axum::http::HeaderValue;
use axum::http::header::ORIGIN;
use axum::http::request::Parts;

use super::App;
use crate::clock::OncePerHour;
use crate::console::ProxyFault;
use crate::policy::address::{Ranges, Unreadable};

static PRIVATE: LazyLock<Ranges> = LazyLock::new(Ranges::private);

/// Each warning has its own limit, so that one cannot hide another.
#[derive(Default)]
pub struct Warnings {
    no_peer: OncePerHour,
    no_header: OncePerHour,
    untrusted: OncePerHour,
    unreadable: OncePerHour,
}

pub fn address(app: &App, request: &Parts) -> IpAddr {
    let warnings = &app.address_warnings;
    // Tells the console, and returns whether it is time to tell the log.
    let report = |fault, warning: &OncePerHour| {
        app.service.report_proxy(fault);
        warning.is_due(app.service.clock.now())
    };
    let Some(ConnectInfo(peer)) = request.extensions.get::<ConnectInfo<SocketAddr>>() else {
        if report(ProxyFault::NoPeer, &warnings.no_peer) {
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
    if is_trusted
        && !has_header
        && request.headers.contains_key(ORIGIN)
        && report(ProxyFault::NoHeader(peer), &warnings.no_header)
    {
        tracing::warn!(
            "the trusted proxy {peer} sends no {header}, so all visitors behind it share one limit. \
             Have it set that header, or correct client_ip_header"
        );
    }
    if has_header
        && !is_trusted
        && PRIVATE.contains(peer)
        && report(ProxyFault::Unlisted(peer), &warnings.untrusted)
    {
        tracing::warn!(
            "{peer} sends {header} but is not a trusted proxy, so all visitors behind it share one limit. \
             If it is your proxy, add it to this list in the config: trusted_proxies = [\"{peer}\"]"
        );
    }
    let lines = request.headers.get_all(header).iter();
    let found = proxies.client(peer, lines.map(HeaderValue::as_bytes));
    found.unwrap_or_else(|Unreadable { proxy }| {
        // The value stays out of the log, since it may hold a visitor's address.
        if report(ProxyFault::Unreadable(proxy), &warnings.unreadable) {
            tracing::warn!(
                "the trusted proxy {proxy} sends a {header} in which no address can be read, so those visitors share one limit. \
                 Have it send an address such as 203.0.113.7, or correct client_ip_header"
            );
        }
        proxy
    })
}
