//! Hashes of tokens, ids, secrets and clients.

use std::fmt;

use ring::digest::{Context, SHA256};

/// The first half of a SHA-256. Stores are keyed by these, so whoever reads a store finds nothing
/// to redeem. How they are made is part of the stored format.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct Digest(pub [u8; 16]);

impl Digest {
    pub fn of(purpose: &str, parts: &[&[u8]]) -> Self {
        let mut context = Context::new(&SHA256);
        for part in [purpose.as_bytes()].iter().chain(parts) {
            // The length keeps ("ab", "c") apart from ("a", "bc").
            context.update(&(part.len() as u32).to_be_bytes());
            context.update(part);
        }
        let mut half = [0; 16];
        half.copy_from_slice(&context.finish().as_ref()[..16]);
        Self(half)
    }
}

impl fmt::Display for Digest {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:032x}", u128::from_be_bytes(self.0))
    }
}
