//! What the server needs from the operating system: a listening socket, and file descriptors.

use std::io::{self, ErrorKind};
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

use socket2::{Domain, Socket, Type};
use tokio::net::TcpListener;

/// With the standard library's 128, some of a burst of clients would have to retry. The kernel may lower it.
pub const BACKLOG: u16 = 4096;
/// Descriptors kept free for Redis, name lookups and reloads, which must work however many clients
/// there are.
const SPARE_DESCRIPTORS: u64 = 64;

/// `[::]` means IPv4 and IPv6, or IPv4 alone on a machine without IPv6.
pub fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    listen(address).or_else(|error| match error.kind() {
        ErrorKind::AddrInUse => Err(error),
        _ if address.ip() == Ipv6Addr::UNSPECIFIED => {
            listen((Ipv4Addr::UNSPECIFIED, address.port()).into())
        }
        _ => Err(error),
    })
}

fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    if address.ip() == Ipv6Addr::UNSPECIFIED {
        socket.set_only_v6(false)?;
    }
    // Lets a restart have its port at once. On Windows it would let two servers share one.
    socket.set_reuse_address(cfg!(unix))?;
    socket.set_nonblocking(true)?;
    socket.bind(&address.into())?;
    socket.listen(BACKLOG.into())?;
    TcpListener::from_std(socket.into())
}

/// Raises the limit on open files as far as needed and allowed, and returns how many connections fit.
pub fn raise_file_limit(connections: usize) -> usize {
    let needed = connections as u64 + SPARE_DESCRIPTORS;
    match rlimit::increase_nofile_limit(needed) {
        Ok(limit) if limit < needed => {
            let fitting = limit.saturating_sub(SPARE_DESCRIPTORS).max(limit / 2);
            tracing::warn!(
                "the limit of {limit} open files leaves room for {fitting} connections; raise it to {needed}, or lower max_connections"
            );
            connections.min(fitting as usize)
        }
        _ => connections,
    }
}
