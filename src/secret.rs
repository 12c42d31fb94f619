//! A secret that is compared in constant time, and never shows in debug output.

use std::fmt;
use std::hash::{Hash, Hasher};

use serde::{Deserialize, Serialize};
use subtle::ConstantTimeEq;

use crate::digest::Digest;

#[derive(Clone)]
pub struct Secret {
    text: String,
    /// Compared in place of the text, so that not even the length shows in the time taken.
    hash: SecretHash,
}

/// What is stored of a secret. Only random secrets are stored, so a fast hash is enough.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct SecretHash(Digest);

/// Identifies a secret in the console's history. Four bytes are far too few to reveal the secret.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Fingerprint([u8; 4]);

impl Secret {
    pub fn new(text: &str) -> Self {
        Self {
            text: text.into(),
            hash: SecretHash(Digest::of("secret", &[text.as_bytes()])),
        }
    }

    pub fn random() -> Self {
        let digits = rand::random::<[u8; 20]>().map(|byte| format!("{byte:02x}"));
        Self::new(&format!("0x{}", digits.concat()))
    }

    pub fn expose(&self) -> &str {
        &self.text
    }

    pub fn to_hash(&self) -> SecretHash {
        self.hash
    }

    pub fn fingerprint(&self) -> Fingerprint {
        let Digest(bytes) = Digest::of("secret use", &[self.text.as_bytes()]);
        Fingerprint(std::array::from_fn(|index| bytes[index]))
    }
}

impl PartialEq for Secret {
    fn eq(&self, other: &Self) -> bool {
        self.hash == other.hash
    }
}

impl Eq for Secret {}

impl Hash for Secret {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.hash.hash(state);
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Secret")
    }
}

impl PartialEq for SecretHash {
    fn eq(&self, other: &Self) -> bool {
        self.0.0.ct_eq(&other.0.0).into()
    }
}

impl Eq for SecretHash {}

impl Hash for SecretHash {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl From<SecretHash> for String {
    fn from(hash: SecretHash) -> Self {
        hash.0.to_string()
    }
}

impl TryFrom<String> for SecretHash {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let is_hex = text.len() == 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        let number = u128::from_str_radix(&text, 16).ok().filter(|_| is_hex);
        let number = number.ok_or("a hash must be 32 hexadecimal digits")?;
        Ok(Self(Digest(number.to_be_bytes())))
    }
}
