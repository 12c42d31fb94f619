//! The network around an address.

use std::fmt;
use std::net::IpAddr;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

/// An IPv4 /24 or an IPv6 /48.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Network {
    V4([u8; 3]),
    V6([u16; 3]),
}

impl From<IpAddr> for Network {
    fn from(address: IpAddr) -> Self {
        match address.to_canonical() {
            IpAddr::V4(v4) => Self::V4(std::array::from_fn(|index| v4.octets()[index])),
            IpAddr::V6(v6) => Self::V6(std::array::from_fn(|index| v6.segments()[index])),
        }
    }
}

impl Network {
    pub fn range(self) -> IpNet {
        match self {
            Self::V4([a, b, c]) => IpNet::new_assert([a, b, c, 0].into(), 24),
            Self::V6([a, b, c]) => IpNet::new_assert([a, b, c, 0, 0, 0, 0, 0].into(), 48),
        }
    }
}

impl fmt::Display for Network {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.range().fmt(f)
    }
}
