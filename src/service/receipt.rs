//! Receipts, with which a visitor who has passed skips the next few puzzles.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use super::Service;
use super::record::{self, Challenge, Credit, Skip};
use crate::clock::Millis;
use crate::digest::Digest;
use crate::policy::site::Site;
use crate::store;

/// How many passes one puzzle earns.
const PASSES: u8 = 5;

/// Only the store makes a receipt valid, and it holds no more of one than a hash.
#[derive(Clone, Copy)]
pub struct Receipt([u8; 32]);

impl Receipt {
    pub fn parse(text: &str) -> Option<Self> {
        URL_SAFE_NO_PAD.decode(text).ok()?.try_into().ok().map(Self)
    }

    pub fn text(self) -> String {
        URL_SAFE_NO_PAD.encode(self.0)
    }

    /// It depends on the site and the hostname, so elsewhere a receipt is neither accepted nor spent.
    pub(super) fn key(self, site: &Site, hostname: &str) -> Digest {
        Digest::of("receipt", &[&site.id.0, hostname.as_bytes(), &self.0])
    }
}

impl Service {
    /// The receipt that passing this challenge earns, if any.
    pub(super) async fn issue_receipt(
        &self,
        site: &Site,
        challenge: &Challenge,
        now: Millis,
    ) -> store::Result<Option<Receipt>> {
        let credit = match challenge.admitted.skip {
            None => Credit {
                deadline: now + site.remember.as_millis() as Millis,
                passes: PASSES,
            },
            Some(Skip::Remembered(credit)) => Credit {
                passes: credit.passes.saturating_sub(1),
                ..credit
            },
            Some(Skip::Calm(_) | Skip::ByRule) => return Ok(None),
        };
        if site.remember.is_zero() || credit.passes == 0 || credit.deadline <= now {
            return Ok(None);
        }
        let receipt = Receipt(rand::random());
        let key = receipt.key(site, &challenge.context.hostname);
        self.put_credit(site, key, credit, now).await?;
        Ok(Some(receipt))
    }

    pub(super) async fn put_credit(
        &self,
        site: &Site,
        key: Digest,
        credit: Credit,
        now: Millis,
    ) -> store::Result<()> {
        let record = record::encode(&credit, site.quota_id, credit.deadline)?;
        self.store.put_receipt(key, record, now).await
    }

    pub(super) async fn take_credit(
        &self,
        key: Digest,
        now: Millis,
    ) -> store::Result<Option<Credit>> {
        record::decode_taken(self.store.take_receipt(key, now).await?, now)
    }
}
