//! The short code by which a visitor can name a refusal.

use std::fmt;

use serde::{Deserialize, Serialize};

use crate::site_id::SiteId;

/// Crockford's base 32, which leaves out the letters that are mistaken for digits.
const ALPHABET: &[u8; 32] = b"0123456789ABCDEFGHJKMNPQRSTVWXYZ";

/// Two characters that come from the site, so that a search need not read every site's events, and six
/// at random.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Reference([u8; 8]);

impl Reference {
    pub fn new(site: Option<SiteId>) -> Self {
        let mut bytes: [u8; 8] = rand::random();
        if let Some(site) = site {
            bytes[..2].copy_from_slice(&site.0[..2]);
        }
        Self(bytes.map(character))
    }

    /// Forgives case, spaces, punctuation, and letters in place of the digits that they resemble.
    pub fn parse(typed: &str) -> Option<Self> {
        let characters = typed.chars().filter(|typed| typed.is_alphanumeric());
        let meant = characters.map(|typed| match typed.to_ascii_uppercase() {
            'O' => Some(b'0'),
            'I' | 'L' => Some(b'1'),
            other => other.try_into().ok().filter(|byte| ALPHABET.contains(byte)),
        });
        meant
            .collect::<Option<Vec<u8>>>()?
            .try_into()
            .ok()
            .map(Self)
    }

    /// What may be a reference in a pasted message, the likeliest first.
    pub fn find_in(text: &str) -> Vec<Self> {
        let words = text.split(|character: char| !character.is_ascii_alphanumeric());
        let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
        let halves = words.windows(2).filter(|pair| pair[0].len() == 4);
        let mut candidates = vec![text.to_owned()];
        candidates.extend(words.iter().map(ToString::to_string));
        candidates.extend(halves.map(<[_]>::concat));
        // Many plain words read as a reference too, but those have small letters and no digit.
        candidates.sort_by_key(|word| {
            word.contains(char::is_lowercase) && !word.contains(char::is_numeric)
        });
        candidates
            .iter()
            .filter_map(|word| Self::parse(word))
            .collect()
    }

    pub fn may_be_of(self, site: SiteId) -> bool {
        self.0[..2] == site.0.map(character)[..2]
    }
}

fn character(byte: u8) -> u8 {
    ALPHABET[usize::from(byte) % ALPHABET.len()]
}

impl fmt::Display for Reference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.escape_ascii().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_reference_is_read_as_people_pass_it_on() {
        for typed in [
            "K70M21PD",
            " k70m 21pd.\n",
            "K7OM-2lPD",
            "#\u{2066}K7oM2IPD\u{2069}",
        ] {
            assert_eq!(Reference::parse(typed), Some(Reference(*b"K70M21PD")));
        }
        for typed in ["", "K70M21P", "K70M21PDD", "K70M21PU", "K70M21PÐ"] {
            assert_eq!(Reference::parse(typed), None, "{typed}");
        }
    }
}
