//! Whom a block in the console is for.

use std::fmt;
use std::net::IpAddr;

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

use super::{Asn, Client, Country, GeoIp};

/// A shorter prefix is more likely a slip than a network.
const SHORTEST_V4: u8 = 8;
const SHORTEST_V6: u8 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Target {
    Range(IpNet),
    Asn(Asn),
    Country(Country),
}

impl Target {
    pub fn parse(text: &str, geoip: &GeoIp) -> Result<Self, String> {
        let text = text.trim();
        let needs = |what| format!("a block by {what} needs such a database in geoip");
        let address = || text.parse::<IpAddr>().ok().map(IpNet::from);
        if let Some(range) = text.parse().ok().or_else(address) {
            Self::of_range(range)
        } else if text.eq_ignore_ascii_case("uk") {
            Err("the code of the United Kingdom is GB".into())
        } else if let Some(country) = Country::parse(text) {
            let known = geoip.has_country().then_some(Self::Country(country));
            known.ok_or_else(|| needs("country"))
        } else if let Some(asn) = Asn::parse(text) {
            let known = geoip.has_asn().then_some(Self::Asn(asn));
            known.ok_or_else(|| needs("network number"))
        } else {
            Err("write a range such as 203.0.113.0/24, an address, a network number such as AS64496, or a country code".into())
        }
    }

    fn of_range(mut range: IpNet) -> Result<Self, String> {
        // Visitors' IPv4-mapped addresses count as IPv4.
        if let IpAddr::V4(address) = range.addr().to_canonical()
            && let Some(length) = range.prefix_len().checked_sub(96)
        {
            range = IpNet::new_assert(address.into(), length);
        }
        range = range.trunc();
        // A block covers whole clients, so the console shows an IPv6 address as its /64.
        let client = Client::from(range.addr()).range();
        if client.contains(&range) {
            range = client;
        }
        let shortest = match range {
            IpNet::V4(_) => SHORTEST_V4,
            IpNet::V6(_) => SHORTEST_V6,
        };
        if range.prefix_len() < shortest {
            return Err(format!(
                "{range} is too wide; the widest range is a /{shortest}"
            ));
        }
        Ok(Self::Range(range))
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Range(range) => range.fmt(f),
            Self::Asn(asn) => asn.fmt(f),
            Self::Country(country) => country.fmt(f),
        }
    }
}
