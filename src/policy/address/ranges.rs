//! A set of addresses that is quick to search, however large it is.

use std::net::IpAddr;
use std::sync::Arc;

use ipnet::IpNet;

use super::client::parse_address;

const LOOPBACK: [&str; 2] = ["127.0.0.0/8", "::1/128"];
const PRIVATE: [&str; 7] = [
    "10.0.0.0/8",
    "172.16.0.0/12",
    "192.168.0.0/16",
    "169.254.0.0/16",
    "100.64.0.0/10",
    "fc00::/7",
    "fe80::/10",
];

/// The first and the last address of a range.
#[derive(Clone, Copy, Debug)]
pub enum Span {
    V4(u32, u32),
    V6(u128, u128),
}

impl Span {
    /// `None` if the ends are of different families, or in the wrong order. IPv4-mapped addresses
    /// are looked up as IPv4, so a span of them becomes IPv4 too.
    pub fn new(first: IpAddr, last: IpAddr) -> Option<Self> {
        let ends = match (first.to_canonical(), last.to_canonical()) {
            both @ (IpAddr::V4(_), IpAddr::V4(_)) => both,
            _ => (first, last),
        };
        match ends {
            (IpAddr::V4(a), IpAddr::V4(b)) if a <= b => Some(Self::V4(a.into(), b.into())),
            (IpAddr::V6(a), IpAddr::V6(b)) if a <= b => Some(Self::V6(a.into(), b.into())),
            _ => None,
        }
    }

    pub fn of(network: IpNet) -> Option<Self> {
        Self::new(network.network(), network.broadcast())
    }
}

/// Sorted spans that do not overlap, for a binary search. Clones share them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Ranges {
    v4: Arc<[(u32, u32)]>,
    v6: Arc<[(u128, u128)]>,
}

impl Ranges {
    pub fn loopback() -> Self {
        networks(&LOOPBACK).filter_map(Span::of).collect()
    }

    /// The private networks, with loopback.
    pub fn private() -> Self {
        private_networks().filter_map(Span::of).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.spans().next().is_none()
    }

    /// The loopback and private networks that have an address in the set.
    pub fn private_overlaps(&self) -> impl Iterator<Item = IpNet> {
        private_networks().filter(|&network| self.overlaps(network))
    }

    /// Reads an address, a CIDR range or `private`.
    pub fn parse(text: &str) -> Result<Self, String> {
        if text.eq_ignore_ascii_case("private") {
            return Ok(Self::private());
        }
        let range = text.replace(['[', ']'], "").parse().ok();
        let range = range.or_else(|| parse_address(text).map(IpNet::from));
        let range = range.ok_or_else(|| {
            format!("{text:?} is not an address, a range such as \"10.0.0.0/8\", or \"private\"")
        })?;
        Ok(Span::of(range).into_iter().collect())
    }

    pub fn contains(&self, address: IpAddr) -> bool {
        self.overlaps(address.to_canonical().into())
    }

    /// Whether any address of `network` is in the set.
    pub fn overlaps(&self, network: IpNet) -> bool {
        match Span::of(network) {
            Some(Span::V4(first, last)) => overlaps(&self.v4, first, last),
            Some(Span::V6(first, last)) => overlaps(&self.v6, first, last),
            None => false,
        }
    }

    /// Whether adding `other` would change nothing.
    pub fn covers(&self, other: &Self) -> bool {
        *self == self.spans().chain(other.spans()).collect()
    }

    pub fn spans(&self) -> impl Iterator<Item = Span> {
        let v4 = self.v4.iter().map(|&(first, last)| Span::V4(first, last));
        v4.chain(self.v6.iter().map(|&(first, last)| Span::V6(first, last)))
    }
}

impl FromIterator<Span> for Ranges {
    fn from_iter<I: IntoIterator<Item = Span>>(spans: I) -> Self {
        let (mut v4, mut v6) = (Vec::new(), Vec::new());
        for span in spans {
            match span {
                Span::V4(first, last) => v4.push((first, last)),
                Span::V6(first, last) => v6.push((first, last)),
            }
        }
        Self {
            v4: merge(v4),
            v6: merge(v6),
        }
    }
}

impl FromIterator<Ranges> for Ranges {
    fn from_iter<I: IntoIterator<Item = Ranges>>(all: I) -> Self {
        let all = Vec::from_iter(all);
        all.iter().flat_map(Self::spans).collect()
    }
}

fn networks(texts: &[&str]) -> impl Iterator<Item = IpNet> {
    texts
        .iter()
        .map(|text| text.parse().expect("a valid constant"))
}

fn private_networks() -> impl Iterator<Item = IpNet> {
    networks(&LOOPBACK).chain(networks(&PRIVATE))
}

fn merge<T: Ord + Copy>(mut spans: Vec<(T, T)>) -> Arc<[(T, T)]> {
    spans.sort_unstable();
    spans.dedup_by(|next, kept| {
        let overlaps = next.0 <= kept.1;
        if overlaps {
            kept.1 = kept.1.max(next.1);
        }
        overlaps
    });
    spans.into()
}

fn overlaps<T: Ord + Copy>(spans: &[(T, T)], first: T, last: T) -> bool {
    let index = spans.partition_point(|&(_, end)| end < first);
    spans.get(index).is_some_and(|&(start, _)| start <= last)
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    #[test]
    fn a_range_in_brackets_is_not_taken_for_its_first_address() {
        let ranges = Ranges::parse("[2001:db8::]/32").unwrap();
        assert!(ranges.contains("2001:db8:1::1".parse().unwrap()));
    }

    #[test]
    fn a_search_agrees_with_a_scan() {
        let rng = &mut StdRng::seed_from_u64(1);
        let v4: fn(u8) -> IpAddr = |n| [255, 255, 255, n].into();
        let v6: fn(u8) -> IpAddr = |n| u128::from(n).to_be_bytes().into();
        for (address, other_family, bits) in [(v4, v6, 32), (v6, v4, 128)] {
            for count in 0..50 {
                let network = |_| IpNet::new(address(rng.random()), bits - rng.random_range(0..6));
                let networks: Vec<_> = (0..count).flat_map(network).collect();
                let ranges: Ranges = networks.iter().copied().filter_map(Span::of).collect();
                for n in 0..=255 {
                    let scanned = networks.iter().any(|network| network.contains(&address(n)));
                    assert_eq!(ranges.contains(address(n)), scanned, "{n} in {networks:?}");
                    assert!(!ranges.contains(other_family(n)));
                }
            }
        }
    }
}
