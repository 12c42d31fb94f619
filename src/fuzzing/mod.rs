//! What must hold for any input to our parsers. `tools/fuzz/run` searches for exceptions, and `cargo test`
//! tries seeded mutations of the inputs in `seeds/`. The product is built without this module.

mod config;
mod requests;
#[cfg(test)]
mod tests;

use std::net::IpAddr;

use crate::flow::Redeemed;
use crate::flow::record::{self, Challenge, Pass};
use crate::http::verify::{Dialect, Verdict};
use crate::policy::address::{Proxies, Ranges, parse_list};
use crate::policy::site::{Hostname, origin_hostname};
use crate::site_id::SiteId;
pub use config::config;
pub use requests::{answer, verify};

/// The input is a forwarding header, a line at a time, and then a list of addresses.
pub fn address(input: &[u8]) {
    let proxies = Proxies {
        trusted: Ranges::private(),
        header: String::new(),
    };
    let client = |peer, header: &[u8]| {
        let found = proxies.client(peer, header.split(|&byte| byte == b'\n'));
        found.unwrap_or_else(|unreadable| unreadable.proxy)
    };
    let (proxy, visitor) = (IpAddr::from([10, 0, 0, 1]), IpAddr::from([203, 0, 113, 7]));

    let named = client(proxy, input);
    assert_eq!(named, named.to_canonical());
    assert_eq!(client(visitor, input), visitor, "a stranger is believed");
    for appended in [", 203.0.113.7", "\n203.0.113.7, 10.0.0.2"] {
        let header = [input, appended.as_bytes()].concat();
        assert_eq!(
            client(proxy, &header),
            visitor,
            "a visitor hides what the proxy saw"
        );
    }

    let text = String::from_utf8_lossy(input);
    let ranges = Ranges::parse(&text);
    let list = parse_list(&text);
    if let Ok(address) = text.parse::<IpAddr>() {
        assert!(list.unwrap().contains(address));
        assert!(ranges.unwrap().contains(address.to_canonical()));
    }
}

/// The input is an `Origin` header, and then a hostname in a config.
pub fn origin(input: &[u8]) {
    let text = String::from_utf8_lossy(input);
    if let Some(name) = origin_hostname(&text) {
        let is_plain = |byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'.' | b'-' | b'_' | b':' | b'[' | b']');
        assert!(name.bytes().all(is_plain) && name.len() <= 253, "{name}");
        assert_eq!(
            origin_hostname(&format!("https://{name}")).as_ref(),
            Some(&name)
        );
        assert!(
            Hostname::parse(&name).unwrap().matches(&name),
            "no config allows it"
        );
        let below = Hostname::Subdomains("example.com".into());
        assert_eq!(below.matches(&name), name.ends_with(".example.com"));
    }
    if let Ok(hostname) = Hostname::parse(&text) {
        assert_ne!(hostname, Hostname::Any);
        assert_eq!(Hostname::parse(&hostname.to_string()), Ok(hostname));
    }
}

/// The input is a record.
pub fn record(input: &[u8]) {
    if let Ok(challenge) = record::decode::<Challenge>(input) {
        let again = record::encode(&challenge, SiteId::of(""), 0).unwrap();
        assert_eq!(record::decode::<Challenge>(&again.data).unwrap(), challenge);
    }
    if let Ok(pass) = record::decode::<Pass>(input) {
        let sitekey = String::new();
        let verdict = Verdict::accepted(Redeemed { sitekey, pass }, Dialect::Native);
        let verdict = serde_json::to_value(verdict).unwrap();
        humantime::parse_rfc3339(verdict["challenge_ts"].as_str().unwrap()).unwrap();
    }
}
