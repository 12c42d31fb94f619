//! The client that an address belongs to.

use std::net::{IpAddr, SocketAddr};

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

/// Whom limits count against: an IPv4 address or an IPv6 /64, which is what one subscriber gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Client {
    V4([u8; 4]),
    V6([u8; 8]),
}

impl Client {
    /// All of the client's addresses.
    pub fn range(self) -> IpNet {
        let prefix_length = match self {
            Self::V4(_) => 32,
            Self::V6(_) => 64,
        };
        IpNet::new_assert(self.first_address(), prefix_length)
    }

    pub fn first_address(self) -> IpAddr {
        match self {
            Self::V4(octets) => octets.into(),
            Self::V6(prefix) => (u128::from(u64::from_be_bytes(prefix)) << 64)
                .to_be_bytes()
                .into(),
        }
    }
}

impl From<IpAddr> for Client {
    fn from(address: IpAddr) -> Self {
        match address.to_canonical() {
            IpAddr::V4(v4) => Self::V4(v4.octets()),
            IpAddr::V6(v6) => Self::V6(std::array::from_fn(|index| v6.octets()[index])),
        }
    }
}

/// Takes off a port, brackets and a zone.
pub fn parse_address(text: &str) -> Option<IpAddr> {
    let host = match text.strip_prefix('[') {
        Some(rest) => rest.split_once(']')?.0,
        None => text,
    };
    let host = host.split_once('%').map_or(host, |(host, _zone)| host);
    let address = host
        .parse()
        .or_else(|_| host.parse().map(|socket: SocketAddr| socket.ip()));
    address.ok().map(|address| address.to_canonical())
}
