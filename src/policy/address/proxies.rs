//! The client's address from behind proxies.

use std::iter;
use std::net::IpAddr;

use super::client::parse_address;
use super::ranges::Ranges;

/// CloudFront's header always ends in a port, and puts no brackets around an IPv6 address.
const CLOUDFRONT: &str = "cloudfront-viewer-address";

/// The reverse proxies that are trusted to report a client's address.
#[derive(Clone, Debug)]
pub struct Proxies {
    pub trusted: Ranges,
    /// In lower case.
    pub header: String,
}

/// A trusted proxy wrote something that is no address, and so counts as the client itself.
#[derive(Debug, PartialEq)]
pub struct Unreadable {
    pub proxy: IpAddr,
}

impl Proxies {
    /// Each proxy appends the address of its own peer. So the header is read from the right, for as
    /// long as each entry was written by a trusted proxy.
    pub fn client<'a>(
        &self,
        peer: IpAddr,
        header_lines: impl DoubleEndedIterator<Item = &'a [u8]>,
    ) -> Result<IpAddr, Unreadable> {
        let mut client = peer.to_canonical();
        let mut lines = header_lines.rev().peekable();
        let has_header = lines.peek().is_some();
        let mut entries = lines
            .flat_map(|line| rsplit_unquoted(line, b','))
            .filter(|entry| !entry.trim_ascii().is_empty())
            .peekable();
        if has_header && self.trusted.contains(client) && entries.peek().is_none() {
            return Err(Unreadable { proxy: client });
        }
        while self.trusted.contains(client)
            && let Some(entry) = entries.next()
        {
            client = self.address_in(entry).ok_or(Unreadable { proxy: client })?;
        }
        Ok(client)
    }

    fn address_in(&self, entry: &[u8]) -> Option<IpAddr> {
        let node = str::from_utf8(node(entry)?).ok()?.trim().trim_matches('"');
        let (whole, without_port) = (parse_address(node), host(node).and_then(parse_address));
        // Both can be addresses, as in `2001:db8::1:443`.
        match self.header.as_str() {
            CLOUDFRONT => without_port.or(whole),
            _ => whole.or(without_port),
        }
    }
}

/// A plain entry, or the `for=` of an RFC 7239 one. An entry with two `for=` is unreadable,
/// since the visitor may have written one of them.
fn node(entry: &[u8]) -> Option<&[u8]> {
    let mut values = rsplit_unquoted(entry, b';').filter_map(|pair| {
        let equals = pair.iter().position(|&byte| byte == b'=')?;
        let is_for = pair[..equals].trim_ascii().eq_ignore_ascii_case(b"for");
        is_for.then(|| &pair[equals + 1..])
    });
    let value = values.next().unwrap_or(entry);
    values.next().is_none().then_some(value)
}

/// What comes before a port. RFC 7239 allows a name such as `_hidden` in the port's place.
fn host(node: &str) -> Option<&str> {
    let (host, port) = node.rsplit_once(':')?;
    (port.parse::<u16>().is_ok() || port.starts_with('_')).then_some(host)
}

/// Splits at separators outside quotes, from the right, so that a quote which a visitor left open
/// cannot swallow what a proxy appended. Ready-made parsers of `Forwarded` go from the left.
fn rsplit_unquoted(text: &[u8], separator: u8) -> impl Iterator<Item = &[u8]> {
    let mut rest = Some(text);
    iter::from_fn(move || {
        let (text, mut is_quoted) = (rest?, false);
        let found = (0..text.len()).rfind(|&at| {
            let is_escaped = is_quoted && text[..at].ends_with(b"\\");
            is_quoted ^= text[at] == b'"' && !is_escaped;
            text[at] == separator && !is_quoted
        });
        rest = found.map(|at| &text[..at]);
        Some(&text[found.map_or(0, |at| at + 1)..])
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn client_by(header: &str, peer: &str, lines: &[&str]) -> String {
        let trusted = ["10.0.0.0/8", "::1", "::ffff:192.0.2.0/120"]
            .map(|range| Ranges::parse(range).unwrap());
        let proxies = Proxies {
            trusted: trusted.into_iter().collect(),
            header: header.into(),
        };
        let lines = lines.iter().map(|line| line.as_bytes());
        match proxies.client(peer.parse().unwrap(), lines) {
            Ok(client) => client.to_string(),
            Err(Unreadable { proxy }) => format!("unreadable from {proxy}"),
        }
    }

    fn client(peer: &str, lines: &[&str]) -> String {
        client_by("forwarded", peer, lines)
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
        for odd in [
            "unknown",
            "_hidden",
            "é",
            "[::1",
            "proto=https",
            "for=unknown",
            "for=192.0.2.1;for=192.0.2.2",
        ] {
            assert_eq!(
                client("10.0.0.1", &[&format!("203.0.113.7, {odd}, 10.0.0.2")]),
                "unreadable from 10.0.0.2"
            );
        }
    }

    #[test]
    fn ports_brackets_zones_and_mapping_come_off() {
        for (entry, expected) in [
            ("203.0.113.7:4711", "203.0.113.7"),
            ("for=\"203.0.113.7:_hidden\"", "203.0.113.7"),
            ("2001:db8:1:2:3:4:5:6:443", "2001:db8:1:2:3:4:5:6"),
            ("2001:db8::1:443", "2001:db8::1:443"),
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
    fn an_empty_header_is_unreadable() {
        assert_eq!(client("10.0.0.1", &[" , "]), "unreadable from 10.0.0.1");
        assert_eq!(client("198.51.100.1", &[""]), "198.51.100.1");
    }

    #[test]
    fn quotes_hide_separators_and_a_visitors_quotes_hide_nothing() {
        for line in [
            r#"for=203.0.113.7;host="a,b""#,
            r#"for=203.0.113.7;host="a,for=198.51.100.1;b=""#,
            r#"host="a;for=198.51.100.1;b";for=203.0.113.7"#,
            r#"for=203.0.113.7;host="a\",for=198.51.100.1;b=\"""#,
            r#"for=203.0.113.7;host="a,\\", for=10.0.0.2;by="b,c""#,
            r#"for=198.51.100.1;host=", for=203.0.113.7"#,
            r#"for=198.51.100.1;host="\, for="203.0.113.7:80""#,
        ] {
            assert_eq!(client("10.0.0.1", &[line]), "203.0.113.7", "{line}");
        }
    }

    #[test]
    fn cloudfronts_last_number_is_a_port() {
        for (entry, expected) in [
            ("203.0.113.7:46532", "203.0.113.7"),
            ("2001:db8:1:2:3:4:5:6:46532", "2001:db8:1:2:3:4:5:6"),
            ("2001:db8::1:443", "2001:db8::1"),
            ("2001:db8::3:4:5:6:443", "2001:db8::3:4:5:6"),
            ("2001:db8:::443", "2001:db8::"),
            ("[2001:db8::1]:443", "2001:db8::1"),
        ] {
            assert_eq!(client_by(CLOUDFRONT, "10.0.0.1", &[entry]), expected);
        }
    }
}
