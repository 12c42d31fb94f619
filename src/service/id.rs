//! Verification ids: 62 random bytes and a checksum, as 104 characters.
//!
//! The checksum is no secret. It lets garbage and other sites' ids get a different error code
//! from spent ones. Only the store makes an id valid.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use crate::digest::Digest;
use crate::site::{Site, SiteId};

const RANDOM_BYTES: usize = 62;
const LENGTH: usize = 104;

pub struct VerificationId {
    site: SiteId,
    random: [u8; RANDOM_BYTES],
}

impl VerificationId {
    pub fn new(site: SiteId) -> Self {
        let mut random = [0; RANDOM_BYTES];
        rand::fill(&mut random);
        Self { site, random }
    }

    /// `None` unless the text has the form of one of this site's ids.
    pub fn parse(text: &str, site: SiteId) -> Option<Self> {
        Self::from_bytes(&decode(text)?, site)
    }

    /// The site that this text is an id of. Only the checksum tells, so each site costs one hash.
    pub fn find_site<'a>(
        text: &str,
        mut sites: impl Iterator<Item = &'a Site>,
    ) -> Option<(&'a Site, Self)> {
        let bytes = decode(text)?;
        sites.find_map(|site| Some((site, Self::from_bytes(&bytes, site.id)?)))
    }

    fn from_bytes(bytes: &[u8], site: SiteId) -> Option<Self> {
        let (&random, checksum) = bytes.split_first_chunk()?;
        let id = Self { site, random };
        (checksum == id.digest("id checksum").0).then_some(id)
    }

    pub fn text(&self) -> String {
        URL_SAFE_NO_PAD.encode([&self.random[..], &self.digest("id checksum").0].concat())
    }

    pub fn key(&self) -> Digest {
        self.digest("id")
    }

    fn digest(&self, purpose: &str) -> Digest {
        Digest::of(purpose, &[&self.site.0, &self.random])
    }
}

fn decode(text: &str) -> Option<Vec<u8>> {
    (text.len() == LENGTH)
        .then(|| URL_SAFE_NO_PAD.decode(text))?
        .ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ids that are live during an upgrade must still find their records.
    #[test]
    fn the_text_and_the_key_of_an_id_never_change() {
        let id = VerificationId {
            site: SiteId::of("site"),
            random: [0; RANDOM_BYTES],
        };
        assert_eq!(id.text(), "A".repeat(82) + "Cdf1Za_YaM0QofFSCDnRkL");
        assert_eq!(id.key().to_string(), "3b82fb38feceaca9f61f419c82aaae17");
    }
}
