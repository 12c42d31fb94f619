//! Reduces an address, as people and bots type it, to the mailbox that gets its mail.
//!
//! The parsers of mail libraries refuse what is malformed. Here that must still count, and as the
//! mailbox that a lenient mailer would deliver it to.

use serde::{Deserialize, Serialize};

use super::domain::{Domain, fold};
use crate::digest::Digest;
use crate::policy::service_key::HashKey;

const GMAIL: &str = "gmail.com";
const GMAILS_SECOND_DOMAIN: &str = "googlemail.com";

/// All that is kept or shown of an address.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Mailbox {
    /// The same on every site.
    pub hash: Digest,
    /// `None` for text that is no address.
    pub domain: Option<Domain>,
}

pub struct EmailAddress {
    pub mailbox: Mailbox,
    /// A keyed hash of the text as it was typed.
    pub spelling: Digest,
    /// Differs from the mailbox's domain only for Gmail's second one.
    typed_domain: Option<Domain>,
}

impl EmailAddress {
    /// `None` for empty text.
    pub fn read(text: &str, key: HashKey) -> Option<Self> {
        let text = Some(text.trim()).filter(|text| !text.is_empty())?;
        let folded = fold(text);
        let (name, typed_domain) = match split(&without_markup(&folded)).or_else(|| split(&folded))
        {
            Some((name, domain)) => (name, Some(domain)),
            None => (folded.trim().into(), None),
        };
        let (name, domain) = match typed_domain.as_ref().map(Domain::as_str) {
            Some(GMAIL | GMAILS_SECOND_DOMAIN) => (name.replace('.', ""), Domain::from_name(GMAIL)),
            _ => (name, typed_domain.clone()),
        };
        let parts = [&name[..], domain.as_ref().map_or("", Domain::as_str)].map(str::as_bytes);
        Some(Self {
            mailbox: Mailbox {
                hash: key.digest("mailbox", &parts),
                // What follows the `@` of `p@ssword` must not be kept.
                domain: domain.filter(|domain| !domain.is_top_level()),
            },
            spelling: key.digest("spelling", &[text.as_bytes()]),
            typed_domain,
        })
    }

    /// Each domain that covers this address.
    pub(super) fn domains(&self) -> impl Iterator<Item = &str> {
        let domains = self.typed_domain.iter().chain(&self.mailbox.domain);
        domains.flat_map(Domain::and_parents)
    }
}

/// Takes off what a mail header allows around an address: `Name <address>`, `(comments)` and quoting.
fn without_markup(text: &str) -> String {
    let (mut bare, mut is_quoted, mut comments) = (String::new(), false, 0_usize);
    let mut chars = text.chars();
    while let Some(c) = chars.next() {
        match c {
            '\\' => bare.extend(chars.next().filter(|_| comments == 0)),
            '"' if comments == 0 => is_quoted = !is_quoted,
            _ if is_quoted => bare.push(c),
            '(' => comments += 1,
            ')' if comments > 0 => comments -= 1,
            _ if comments > 0 => {}
            '<' => bare.clear(),
            '>' => break,
            _ => bare.push(c),
        }
    }
    bare
}

/// The name before the `@`, without its tag, and the domain.
fn split(address: &str) -> Option<(String, Domain)> {
    let (name, domain) = address.rsplit_once('@')?;
    // A space starts a tag too, since a form that is not encoded turns `+` into one.
    let is_tag = |c: char| c == '+' || c.is_whitespace();
    let name = name.trim_start_matches(|c| is_tag(c) || is_quote(c) || c == '<');
    // Before a colon stands `mailto`, a group's name or a route.
    let name = name.split(is_tag).next()?.rsplit(':').next()?;
    let name = Some(name.trim_end_matches(is_quote)).filter(|name| !name.is_empty())?;
    let is_end = |c: char| c.is_whitespace() || is_quote(c) || ",;>)".contains(c);
    let domain = domain.trim_start().split(is_end).next()?;
    Some((
        name.into(),
        Domain::from_name(domain.trim_end_matches('.'))?,
    ))
}

fn is_quote(c: char) -> bool {
    "\"'`‘’‚“”„«»".contains(c)
}
