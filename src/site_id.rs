//! How stored records name a site.

use std::fmt;

use crate::digest::Digest;

/// A hash of the site key, and so the same on every replica and after every reload.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize,
)]
pub struct SiteId(pub [u8; 8]);

impl SiteId {
    pub fn of(sitekey: &str) -> Self {
        let Digest(bytes) = Digest::of("site", &[sitekey.as_bytes()]);
        Self(std::array::from_fn(|index| bytes[index]))
    }
}

/// As it stands in the names of Redis keys and of the console's documents.
impl fmt::Display for SiteId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:016x}", u64::from_be_bytes(self.0))
    }
}
