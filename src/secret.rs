//! A secret that is compared in constant time, and never shows in debug output.

use std::fmt;
use std::hash::{Hash, Hasher};

use subtle::ConstantTimeEq;

use crate::digest::Digest;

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
