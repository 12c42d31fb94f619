//! The client's address, also from behind proxies.

use std::net::{IpAddr, SocketAddr};

use ipnet::IpNet;
use serde::{Deserialize, Serialize};

const PRIVATE: [&str; 9] = [
    "127.0.0.0/8",
    "10.0.0.0/8",
    "172.16.0.0/12",
    "192.168.0.0/16",
    "169.254.0.0/16",
    "100.64.0.0/10",
    "::1/128",
    "fc00::/7",
    "fe80::/10",
];

#[derive(Clone, Debug, Default)]
pub struct Ranges(Vec<IpNet>);

impl Ranges {
    pub fn private() -> Self {
        Self(
            PRIVATE
                .iter()
                .filter_map(|range| range.parse().ok())
                .collect(),
        )
    }

    /// Reads an address, a CIDR range or `private`.
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.eq_ignore_ascii_case("private") {
            return Ok(Self::private());
        }
        let range = text
            .parse()
            .ok()
            .or_else(|| parse_address(text).map(IpNet::from));
        let range = range.ok_or_else(|| {
            format!("{text:?} is not an address, a range such as \"10.0.0.0/8\", or \"private\"")
        })?;
        // IPv4-mapped addresses are looked up as IPv4, so a range of them must be converted too.
        let unmapped = match (range.addr().to_canonical(), range) {
            (v4 @ IpAddr::V4(_), IpNet::V6(v6)) if v6.prefix_len() >= 96 => {
                IpNet::new(v4, v6.prefix_len() - 96).ok()
            }
            _ => None,
        };
        Ok(Self(vec![unmapped.unwrap_or(range)]))
    }

    pub fn contains(&self, address: IpAddr) -> bool {
        self.0.iter().any(|range| range.contains(&address))
    }
}

impl FromIterator<Ranges> for Ranges {
    fn from_iter<I: IntoIterator<Item = Ranges>>(all: I) -> Self {
        Self(all.into_iter().flat_map(|ranges| ranges.0).collect())
    }
}

/// Whom limits count against: an IPv4 address or an IPv6 /64, which is what one subscriber gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Client {
    V4([u8; 4]),
    V6([u8; 8]),
}

impl From<IpAddr> for Client {
    fn from(address: IpAddr) -> Self {
        match address.to_canonical() {
            IpAddr::V4(v4) => Self::V4(v4.octets()),
            IpAddr::V6(v6) => Self::V6(std::array::from_fn(|index| v6.octets()[index])),
        }
    }
}

/// The reverse proxies that are trusted to report a client's address.
#[derive(Clone, Debug)]
pub struct Proxies {
    pub trusted: Ranges,
    /// In lower case.
    pub header: String,
}

impl Default for Proxies {
    fn default() -> Self {
        Self {
            trusted: Ranges::default(),
            header: "x-forwarded-for".into(),
        }
    }
}

impl Proxies {
    /// Each proxy appends the address of its own peer. So the header is read from the right, for as
    /// long as each entry was written by a trusted proxy and is an address.
    pub fn client<'a>(
        &self,
        peer: IpAddr,
        header_lines: impl DoubleEndedIterator<Item = &'a [u8]>,
    ) -> IpAddr {
        let mut entries = header_lines
            .flat_map(|line| line.split(|&byte| byte == b','))
            .filter(|entry| !entry.trim_ascii().is_empty());
        let mut client = peer.to_canonical();
        while self.trusted.contains(client) {
            match entries.next_back().and_then(parse_entry) {
                Some(address) => client = address,
                None => break,
            }
        }
        client
    }
}

/// Reads a plain entry, or the `for=` of an RFC 7239 one.
fn parse_entry(entry: &[u8]) -> Option<IpAddr> {
    let entry = str::from_utf8(entry).ok()?;
    let mut parameters = entry.split(';').filter_map(|pair| pair.split_once('='));
    let named = parameters.find(|(name, _)| name.trim().eq_ignore_ascii_case("for"));
    parse_address(
        named
            .map_or(entry, |(_, value)| value)
            .trim()
            .trim_matches('"'),
    )
}

/// Takes off a port, brackets and a zone.
fn parse_address(text: &str) -> Option<IpAddr> {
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

#[cfg(test)]
mod tests {
    use super::*;

    fn client(peer: &str, lines: &[&str]) -> String {
        let trusted = ["10.0.0.0/8", "::1", "::ffff:192.0.2.0/120"]
            .map(|range| Ranges::parse(range).unwrap());
        let proxies = Proxies {
            trusted: trusted.into_iter().collect(),
            header: String::new(),
        };
        proxies
            .client(
                peer.parse().unwrap(),
                lines.iter().map(|line| line.as_bytes()),
            )
            .to_string()
    }

    #[test]
    fn the_header_counts_only_from_a_trusted_peer() {
        assert_eq!(client("198.51.100.1", &["203.0.113.7"]), "198.51.100.1");
        for peer in ["10.0.0.1", "::1", "::ffff:10.0.0.1", "192.0.2.9"] {
            assert_eq!(client(peer, &["203.0.113.7"]), "203.0.113.7", "{peer}");
        }
    }

    #[test]
    fn the_walk_goes_from_the_right_past_trusted_hops() {
        assert_eq!(
            client("10.0.0.1", &["198.51.100.1, 203.0.113.7, 10.0.0.2"]),
            "203.0.113.7"
        );
        assert_eq!(
            client("10.0.0.1", &["198.51.100.1", "203.0.113.7,, 10.0.0.2", ""]),
            "203.0.113.7"
        );
        assert_eq!(client("10.0.0.1", &["10.0.0.3, 10.0.0.2"]), "10.0.0.3");
        assert_eq!(client("10.0.0.1", &[]), "10.0.0.1");
    }

    #[test]
    fn what_stands_left_of_an_unreadable_entry_is_not_believed() {
        for odd in ["unknown", "_hidden", "é", "[::1"] {
            assert_eq!(
                client("10.0.0.1", &[&format!("203.0.113.7, {odd}, 10.0.0.2")]),
                "10.0.0.2"
            );
        }
    }

    #[test]
    fn ports_brackets_zones_and_mapping_come_off() {
        for (entry, expected) in [
            ("203.0.113.7:4711", "203.0.113.7"),
            ("::ffff:203.0.113.7", "203.0.113.7"),
            ("[2001:db8::1]", "2001:db8::1"),
            ("[2001:DB8::1]:443", "2001:db8::1"),
            ("fe80::1%eth0", "fe80::1"),
            ("[fe80::1%25eth0]:80", "fe80::1"),
            ("proto=https;For=\"[2001:db8::1]:4711\"", "2001:db8::1"),
        ] {
            assert_eq!(client("10.0.0.1", &[entry]), expected);
        }
    }

    #[test]
    fn every_private_range_is_well_formed() {
        assert_eq!(Ranges::private().0.len(), PRIVATE.len());
    }
}
