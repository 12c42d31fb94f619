//! The addresses to listen on.

use std::net::{Ipv6Addr, SocketAddr, ToSocketAddrs};

use super::reader::Reader;

/// The flag comes first, then the key or its variable, and then a hosting platform's `PORT`.
pub fn listen(top: &mut Reader) -> SocketAddr {
    let (configured, report) = (top.text("listen", socket_address), top.report);
    let checked = |place, address: Result<SocketAddr, String>| {
        address.map_err(|problem| report.add(place, problem)).ok()
    };
    let flag = report
        .source
        .listen
        .as_deref()
        .and_then(|text| checked("--listen", socket_address(text)));
    let platform = || {
        let port = report
            .source
            .variables
            .get("PORT")?
            .parse()
            .map_err(|_| "must be a number up to 65535".into());
        checked("PORT", port.map(every_interface))
    };
    flag.or(configured)
        .or_else(platform)
        .unwrap_or(([127, 0, 0, 1], 8080).into())
}

pub fn socket_address(text: &str) -> Result<SocketAddr, String> {
    if let Some(Ok(port)) = text.strip_prefix(':').map(str::parse) {
        return Ok(every_interface(port));
    }
    // For `localhost`, prefer IPv4, which every client tries.
    let resolved = text
        .to_socket_addrs()
        .ok()
        .and_then(|all| all.min_by_key(SocketAddr::is_ipv6));
    resolved.ok_or_else(|| format!("{text:?} is not an address with a port; write \"127.0.0.1:8080\", or \":8080\" for every interface"))
}

fn every_interface(port: u16) -> SocketAddr {
    (Ipv6Addr::UNSPECIFIED, port).into()
}
