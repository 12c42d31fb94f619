//! Secrets, in a form that the vendors' client libraries accept.

use std::fmt;
use std::hash::{Hash, Hasher};

use subtle::ConstantTimeEq;

use super::key::ADVICE;
use super::test_keys;
use crate::digest::Digest;

const SECRET_LENGTH: std::ops::RangeInclusive<usize> = 20..=512;

#[derive(Clone)]
pub struct Secret {
    text: String,
    /// Compared in place of the text, so that not even the length shows in the time taken.
    digest: Digest,
}

impl Secret {
    pub fn new(text: &str) -> Self {
        Self {
            text: text.into(),
            digest: Digest::of("secret", &[text.as_bytes()]),
        }
    }

    pub fn random() -> Self {
        let digits = rand::random::<[u8; 20]>().map(|byte| format!("{byte:02x}"));
        Self::new(&format!("0x{}", digits.concat()))
    }

    /// Checks that the text will do as a site's secret. The error never quotes it.
    pub fn for_site(text: &str) -> Result<Self, String> {
        let length = text.chars().count();
        if !SECRET_LENGTH.contains(&length) {
            let (least, most) = SECRET_LENGTH.into_inner();
            return Err(format!(
                "a secret needs {least} to {most} characters, and this one has {length}; {ADVICE}"
            ));
        }
        if text.contains(char::is_control) {
            return Err("a secret must be one line of text".into());
        }
        if test_keys::of_secret(text).is_some() {
            return Err(format!(
                "this is a published test secret, which everybody knows; {ADVICE}"
            ));
        }
        Ok(Self::new(text))
    }

    pub fn expose(&self) -> &str {
        &self.text
    }
}

impl PartialEq for Secret {
    fn eq(&self, other: &Self) -> bool {
        self.digest.0.ct_eq(&other.digest.0).into()
    }
}

impl Eq for Secret {}

impl Hash for Secret {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.digest.hash(state);
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Secret")
    }
}
