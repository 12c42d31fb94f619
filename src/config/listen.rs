//! The addresses to listen on.

use std::net::{Ipv6Addr, SocketAddr, ToSocketAddrs};

use super::reader::Reader;

/// The flag comes first, then the key or its variable, and then a hosting platform's `PORT`.
pub fn listen(top: &mut Reader) -> SocketAddr {
    let (configured, source) = (top.text("listen", socket_address), top.report.source);
    let checked = |place, address: Result<SocketAddr, String>| {
        address.map_err(|error| top.report.add(place, error)).ok()
    };
    let flag = || checked("--listen", socket_address(source.listen.as_ref()?));
    let platform = || {
        let port = source.variables.get("PORT")?.parse().map(every_interface);
        checked("PORT", port.or(Err("must be a number up to 65535".into())))
    };
    let chosen = flag().or(configured).or_else(platform);
    chosen.unwrap_or(([127, 0, 0, 1], 8080).into())
}

pub fn socket_address(text: &str) -> Result<SocketAddr, String> {
    if let Some(Ok(port)) = text.strip_prefix(':').map(str::parse) {
        return Ok(every_interface(port));
    }
    // For `localhost`, prefer IPv4, which every client tries.
    let all = text.to_socket_addrs().into_iter().flatten();
    let resolved = all.min_by_key(SocketAddr::is_ipv6);
    resolved.ok_or_else(|| format!("{text:?} is not an address with a port; write \"127.0.0.1:8080\", or \":8080\" for every interface"))
}

fn every_interface(port: u16) -> SocketAddr {
    (Ipv6Addr::UNSPECIFIED, port).into()
}
