//! Receipts, with which a visitor who has passed skips the next few puzzles.

use std::net::IpAddr;

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use super::record::{self, Challenge, ReceiptRecord, Skip};
use crate::clock::Millis;
use crate::digest::Digest;
use crate::policy::address::Network;
use crate::policy::site::Site;
use crate::store::{self, Store};

/// How many passes one puzzle earns.
const PASSES: u8 = 5;

/// Only the store makes a receipt valid, and the store holds only a hash of it.
#[derive(Clone, Copy)]
pub struct Receipt([u8; 32]);

impl Receipt {
    pub fn parse(text: &str) -> Option<Self> {
        URL_SAFE_NO_PAD.decode(text).ok()?.try_into().ok().map(Self)
    }

    pub fn text(self) -> String {
        URL_SAFE_NO_PAD.encode(self.0)
    }

    /// The key depends on the site and the hostname, so elsewhere a receipt is neither accepted nor spent.
    pub(super) fn key(self, site: &Site, hostname: &str) -> Digest {
        Digest::of("receipt", &[&site.id.0, hostname.as_bytes(), &self.0])
    }
}

/// The receipts of one site at one moment.
pub struct Receipts<'a> {
    pub site: &'a Site,
    pub store: &'a dyn Store,
    pub now: Millis,
}

impl Receipts<'_> {
    /// The receipt that passing this challenge earns, if any. The receipt belongs to the network that
    /// asked for the challenge, whose limits paid for it.
    pub async fn issue(
        &self,
        challenge: &Challenge,
        asker: IpAddr,
    ) -> store::Result<Option<Receipt>> {
        let network = Some(asker.into());
        let record = match challenge.skip {
            None => ReceiptRecord {
                deadline: self.now + self.site.remember.as_millis() as Millis,
                passes: PASSES,
                network,
                first_method: Some(challenge.method()),
            },
            Some(Skip::Remembered(spent)) => ReceiptRecord {
                passes: spent.passes.saturating_sub(1),
                network,
                ..spent
            },
            Some(Skip::Calm | Skip::ByRule) => return Ok(None),
        };
        if self.site.remember.is_zero() || record.passes == 0 || record.deadline <= self.now {
            return Ok(None);
        }
        let receipt = Receipt(rand::random());
        self.put(receipt.key(self.site, &challenge.context.hostname), record)
            .await?;
        Ok(Some(receipt))
    }

    /// Whether the receipt is live, and was earned in this address's network. Spends nothing.
    pub async fn is_good(&self, key: Digest, address: IpAddr) -> store::Result<bool> {
        let found = self.store.peek_receipt(key, self.now).await?;
        let record: Option<ReceiptRecord> = record::decode_taken(found, self.now)?;
        let is_here = |network| network == Network::from(address);
        Ok(record.is_some_and(|record| record.network.is_none_or(is_here)))
    }

    pub async fn take(&self, key: Digest) -> store::Result<Option<ReceiptRecord>> {
        record::decode_taken(self.store.take_receipt(key, self.now).await?, self.now)
    }

    pub async fn put(&self, key: Digest, receipt: ReceiptRecord) -> store::Result<()> {
        let record = record::encode(&receipt, self.site.id, receipt.deadline)?;
        self.store.put_receipt(key, record, self.now).await
    }
}
