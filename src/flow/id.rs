//! Verification ids: a body of 62 bytes and a checksum, as 104 characters.
//!
//! The body's first 8 bytes name the site, and the rest are random. The checksum is no secret: it
//! only lets garbage and other sites' ids get a different error code from spent ones. The store alone
//! makes an id valid.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use crate::digest::Digest;
use crate::site_id::SiteId;

const BODY_BYTES: usize = 62;
const LENGTH: usize = 104;

type Body = [u8; BODY_BYTES];

pub struct VerificationId {
    pub site: SiteId,
    body: Body,
}

impl VerificationId {
    pub fn new(site: SiteId) -> Self {
        let mut body = [0; BODY_BYTES];
        rand::fill(&mut body);
        let masked = mask(&site.0, &body);
        body[..masked.len()].copy_from_slice(&masked);
        Self { site, body }
    }

    /// `None` unless the text has the form of one of this site's ids.
    pub fn parse(text: &str, site: SiteId) -> Option<Self> {
        let (body, checksum) = split(text)?;
        Some(Self { site, body }).filter(|id| id.checksum() == checksum)
    }

    /// Like [`parse`](Self::parse), for the site that the id itself names.
    pub fn parse_alone(text: &str) -> Option<Self> {
        let (body, _) = split(text)?;
        Self::parse(text, SiteId(mask(&body, &body)))
    }

    pub fn text(&self) -> String {
        URL_SAFE_NO_PAD.encode([&self.body[..], &self.checksum()].concat())
    }

    pub fn key(&self) -> Digest {
        self.digest("id")
    }

    fn checksum(&self) -> [u8; 16] {
        self.digest("id checksum").0
    }

    fn digest(&self, purpose: &str) -> Digest {
        Digest::of(purpose, &[&self.site.0, &self.body])
    }
}

/// The body and the checksum.
fn split(text: &str) -> Option<(Body, [u8; 16])> {
    let bytes = (text.len() == LENGTH).then(|| URL_SAFE_NO_PAD.decode(text))?;
    let bytes = bytes.ok()?;
    let (&body, checksum) = bytes.split_first_chunk()?;
    Some((body, checksum.try_into().ok()?))
}

/// XORs 8 bytes with the body's second 8, which also undoes it. Without this a site's ids would all
/// begin alike, and a back end that logs only the beginning could not tell them apart.
fn mask(bytes: &[u8], body: &Body) -> [u8; 8] {
    std::array::from_fn(|index| bytes[index] ^ body[8 + index])
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Ids that are live during an upgrade must still find their records.
    #[test]
    fn the_text_and_the_key_of_an_id_never_change() {
        let id = VerificationId {
            site: SiteId::of("site"),
            body: [0; BODY_BYTES],
        };
        assert_eq!(id.text(), "A".repeat(82) + "Cdf1Za_YaM0QofFSCDnRkL");
        assert_eq!(id.key().to_string(), "3b82fb38feceaca9f61f419c82aaae17");
    }

    #[test]
    fn an_id_names_its_site_and_still_begins_at_random() {
        let site = SiteId::of("site");
        let [one, other] = [(); 2].map(|()| VerificationId::new(site));
        let id = VerificationId::parse_alone(&one.text()).unwrap();
        assert_eq!((id.site, id.key()), (site, one.key()));
        assert_ne!(one.text()[..10], other.text()[..10]);
    }
}
