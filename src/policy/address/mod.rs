//! Addresses: whose they are, which sets hold them, and how to find one behind a proxy.

mod client;
mod geoip;
mod list;
mod network;
mod proxies;
mod ranges;
mod target;

pub use client::{Client, parse_address};
pub use geoip::{Asn, Country, Database, GeoIp, Location};
pub use list::parse_list;
pub use network::Network;
pub use proxies::{Proxies, Unreadable};
pub use ranges::{Ranges, Span};
pub use target::Target;
