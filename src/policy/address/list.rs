//! Reads a list of addresses as such lists are published.

use std::net::{IpAddr, SocketAddr};

use super::ranges::{Ranges, Span};

/// A message quotes this many characters of a bad line.
const QUOTED_CHARS: usize = 60;

/// Each line has an address, a CIDR range or `FIRST-LAST`, and then any remark. The error names the
/// first bad line.
pub fn parse_list(text: &str) -> Result<Ranges, String> {
    let lines = text.lines().flat_map(|line| line.split('\r'));
    let spans = (1..).zip(lines).filter_map(|(number, line): (u64, _)| {
        let quote = || String::from_iter(line.trim().chars().take(QUOTED_CHARS));
        let span = parse_line(line).transpose()?;
        Some(span.map_err(|problem| format!("line {number}: {:?} {problem}", quote())))
    });
    spans.collect()
}

fn parse_line(line: &str) -> Result<Option<Span>, &'static str> {
    // Files that were joined have byte order marks in the middle.
    let is_separator = |c: char| c.is_whitespace() || matches!(c, ',' | '"' | '\u{feff}');
    let words = |text| str::split(text, is_separator).filter(|word| !word.is_empty());
    let entry = line.split('#').next().unwrap_or_default();
    let (entry, remark) = entry.split_once(';').unwrap_or((entry, ""));
    let words: Vec<_> = words(entry).chain([";"]).chain(words(remark)).collect();
    let (span, rest) = match words[..] {
        [] | [";", ..] => return Ok(None),
        [first, "-" | "–", last, ref rest @ ..] if parse_address(last).is_some() => {
            (parse_ends(first, last), rest)
        }
        [only, ref rest @ ..] => (parse_span(only), rest),
    };
    let span = span.ok_or("is not an address, or a range such as 192.0.2.0/24")?;
    // It might be a second entry, the end of a range or a mask, and must not pass for a remark.
    let is_address = |word: &&str| parse_span(word.trim_matches('-')).is_some();
    let has_second = rest.iter().take_while(|&&word| word != ";").any(is_address);
    match rest.iter().find(|&&word| word != ";") {
        Some(next) if has_second || next.starts_with('/') || is_address(next) => Err(
            "has a second address or a mask; write one entry a line, and a range as 192.0.2.0/24 or 192.0.2.0-192.0.2.9",
        ),
        _ => Ok(Some(span)),
    }
}

fn parse_span(word: &str) -> Option<Span> {
    match word.parse() {
        Ok(network) => Span::of(network),
        Err(_) => {
            let (first, last) = word.split_once(['-', '–']).unwrap_or((word, word));
            parse_ends(first, last)
        }
    }
}

fn parse_ends(first: &str, last: &str) -> Option<Span> {
    Span::new(parse_address(first)?, parse_address(last)?)
}

/// Lists of proxies give each with its port.
fn parse_address(word: &str) -> Option<IpAddr> {
    let with_port = || word.parse().ok().map(|socket: SocketAddr| socket.ip());
    word.trim_matches(['[', ']'])
        .parse()
        .ok()
        .or_else(with_port)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_are_read_as_they_are_published() {
        for (line, inside, outside) in [
            ("192.0.2.7", "192.0.2.7", "192.0.2.8"),
            (" 192.0.2.0/25 ; SBL1234", "192.0.2.127", "192.0.2.128"),
            ("192.0.2.9/24#not 192.0.3.0", "192.0.2.0", "192.0.3.0"),
            ("192.0.2.7\t12", "192.0.2.7", "192.0.2.12"),
            ("192.0.2.7 - seen twice", "192.0.2.7", "192.0.2.8"),
            ("\"192.0.2.0/24\",US,,", "192.0.2.255", "192.0.1.255"),
            ("\u{feff}192.0.2.7\u{a0}", "192.0.2.7", "192.0.2.6"),
            ("192.0.2.7:8080", "192.0.2.7", "192.0.2.8"),
            ("192.0.2.7-192.0.2.9", "192.0.2.9", "192.0.2.10"),
            ("192.0.2.7 - 192.0.2.9 x", "192.0.2.8", "192.0.2.6"),
            ("2001:DB8::/32", "2001:db8:ffff::1", "2001:db9::"),
            ("[2001:db8::1]", "2001:db8::1", "2001:db8::2"),
            ("::ffff:192.0.2.7", "192.0.2.7", "192.0.2.8"),
            ("::ffff:192.0.2.0/120", "192.0.2.255", "192.0.3.0"),
            ("192.0.2.0/24", "::ffff:192.0.2.1", "::192.0.2.1"),
            ("::/0", "2001:db8::1", "192.0.2.1"),
        ] {
            for end in ["\n", "\r\n", "\r"] {
                let text = ["# 198.51.100.1", "; 198.51.100.1", "", " ", line, ""].join(end);
                let list = parse_list(&text).unwrap();
                let listed = [inside, outside, "198.51.100.1"];
                let listed = listed.map(|address| list.contains(address.parse().unwrap()));
                assert_eq!(listed, [true, false, false], "{text:?}");
            }
        }
    }

    #[test]
    fn a_line_that_could_be_misread_is_named() {
        for line in [
            "<!doctype html>",
            "example.com",
            "192.0.2",
            "192.0.2.0/33",
            "192.0.2.9-192.0.2.1",
            "192.0.2.1-2001:db8::1",
            "192.0.2.1, 192.0.2.2",
            "192.0.2.1;192.0.2.2",
            "192.0.2.1 -192.0.2.9",
            "192.0.2.0 255.255.255.0",
            "192.0.2.0 /24",
            "192.0.2.1 to 192.0.2.9",
            "192.0.2.1 — 192.0.2.9",
            "192.0.2.0 netmask 255.255.255.0",
        ] {
            let problem = parse_list(&format!("# a\r\n\r\n{line}\r\n")).unwrap_err();
            assert!(
                problem.starts_with(&format!("line 3: {line:?} ")),
                "{problem}"
            );
        }
    }
}
