//! Hostnames in the one form that browsers send: lower case, Punycode, no port.

use std::fmt;
use std::net::Ipv6Addr;

use url::{Host, Url};

/// The `Origin` that browsers send for a page without a hostname, such as a file or a sandboxed frame.
pub const OPAQUE: &str = "null";
/// The names under which a machine reaches itself.
pub const LOCAL_NAMES: [&str; 3] = ["localhost", "127.0.0.1", "[::1]"];

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Hostname {
    Exact(String),
    /// `*.name`: its subdomains at any depth, but not the name itself.
    Subdomains(String),
    /// Any page that has a hostname, for the demo's own sites. No config can ask for it.
    Any,
}

impl Hostname {
    /// Reads what people type or paste: `Example.com`, `https://example.com:8443/`, `*.bücher.de`, `::1`.
    pub fn parse(text: &str) -> Result<Self, String> {
        // A URL parser drops line breaks and ignores a path, and either could hide a second name.
        if text.trim().contains(char::is_whitespace) {
            return Err(Self::refusal(text));
        }
        let (_, bare) = split_scheme(text);
        let parsed = match (bare.strip_prefix("*."), bare.parse::<Ipv6Addr>()) {
            (Some(parent), _) => host(parent)
                .filter(|host| matches!(host, Host::Domain(_)))
                .map(|host| Self::Subdomains(host.to_string())),
            (None, Ok(address)) => Some(Self::Exact(Host::<String>::Ipv6(address).to_string())),
            (None, Err(_)) => host(bare).map(|host| Self::Exact(host.to_string())),
        };
        parsed.ok_or_else(|| Self::refusal(text))
    }

    pub fn refusal(text: &str) -> String {
        format!(
            "{text:?} is not a hostname; write one name for each entry, such as \"example.com\" or \"*.example.com\""
        )
    }

    /// `www.example.com` for `example.com`, and the reverse, since sites mostly answer to both. A public
    /// suffix such as `github.io` is never a twin: it belongs to somebody else.
    pub fn www_twin(&self) -> Option<String> {
        let Self::Exact(name) = self else { return None };
        let twin = match name.strip_prefix("www.") {
            Some(bare) => bare.to_owned(),
            None => format!("www.{name}"),
        };
        let is_domain = |name: &str| {
            psl::domain_str(name).is_some() && matches!(host(name), Some(Host::Domain(_)))
        };
        (is_domain(name) && is_domain(&twin)).then_some(twin)
    }

    /// Takes a name from [`origin_hostname`].
    pub fn matches(&self, name: &str) -> bool {
        match self {
            Self::Exact(exact) => name == exact,
            Self::Subdomains(parent) => name
                .strip_suffix(parent)
                .is_some_and(|rest| rest.ends_with('.')),
            Self::Any => name != OPAQUE,
        }
    }
}

impl fmt::Display for Hostname {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Exact(name) => f.write_str(name),
            Self::Subdomains(parent) => write!(f, "*.{parent}"),
            Self::Any => f.write_str("*"),
        }
    }
}

/// A `://` within a path or a query, as in `a.com/?next=https://b.com`, ends no scheme.
pub fn split_scheme(text: &str) -> (Option<&str>, &str) {
    match text.split_once("://") {
        Some((scheme, rest)) if !scheme.contains(['/', '?', '#']) => (Some(scheme), rest),
        _ => (None, text),
    }
}

/// The hostname in an `Origin` header, or [`OPAQUE`]. `None` if the header is malformed.
pub fn origin_hostname(origin: &str) -> Option<String> {
    let authority = origin.split_once("://").map(|(_scheme, rest)| rest);
    // An app's own pages may send a scheme without a host, as in `file://` or `app://.`.
    if origin == OPAQUE || matches!(authority, Some("" | ".")) {
        return Some(OPAQUE.into());
    }
    let authority = authority?;
    let is_authority = !authority.contains(['/', '\\', '?', '#']);
    host(authority)
        .filter(|_| is_authority)
        .map(|host| host.to_string())
}

/// Whether an `Origin` header names a page on the browser's own machine.
pub fn is_local_origin(origin: &[u8]) -> bool {
    let name = str::from_utf8(origin).ok().and_then(origin_hostname);
    name.is_some_and(|name| LOCAL_NAMES.contains(&name.as_str()))
}

fn host(authority: &str) -> Option<Host> {
    let url = Url::parse(&format!("http://{authority}"))
        .ok()
        .filter(|_| !authority.contains('@'))?;
    match url.host()?.to_owned() {
        Host::Domain(name) => {
            let name = name.strip_suffix('.').unwrap_or(&name);
            let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_".contains(c);
            let is_label = |label: &str| !label.is_empty() && label.chars().all(is_plain);
            (name.len() <= 253 && name.split('.').all(is_label)).then(|| Host::Domain(name.into()))
        }
        address => Some(address),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn typed_forms_equal_the_clean_one() {
        for (typed, clean) in [
            ("EXAMPLE.com", "example.com"),
            ("https://example.com/", "example.com"),
            ("http://example.com:8080/signup?a=b", "example.com"),
            ("example.com.", "example.com"),
            ("example.com/?next=https://other.com", "example.com"),
            ("https://*.Bücher.de/", "*.xn--bcher-kva.de"),
            ("0:0::1", "[::1]"),
            ("[::1]:8080", "[::1]"),
            ("127.0.0.1:3000", "127.0.0.1"),
        ] {
            assert_eq!(Hostname::parse(typed).unwrap().to_string(), clean);
        }
    }

    #[test]
    fn what_is_no_hostname_is_refused() {
        for typed in [
            "",
            "*",
            "*.",
            "a.*.com",
            "*example.com",
            "a.com, b.com",
            "a.com,b.com",
            "a.com\nb.com",
            "https://a.com/ https://b.com/",
            "me@a.com",
            "*.127.0.0.1",
            ".a.com",
        ] {
            assert!(Hostname::parse(typed).is_err(), "{typed}");
        }
    }

    #[test]
    fn a_wildcard_covers_only_names_below_it() {
        let wildcard = Hostname::parse("*.example.com").unwrap();
        for (origin, allowed) in [
            ("https://a.example.com", true),
            ("http://A.b.example.com:3000", true),
            ("capacitor://app.example.com", true),
            ("https://example.com", false),
            ("https://badexample.com", false),
            ("https://a.example.com.evil.test", false),
            ("https://a.example.com@evil.test", false),
            ("https://evil.test/.example.com", false),
            ("https://.example.com", false),
            ("a.example.com", false),
            ("null", false),
        ] {
            assert_eq!(
                origin_hostname(origin).is_some_and(|name| wildcard.matches(&name)),
                allowed,
                "{origin}"
            );
        }
    }
}
