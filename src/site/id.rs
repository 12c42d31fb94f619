//! How stored records name a site.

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
