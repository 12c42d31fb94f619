//! Carries out a decision in the store: spends the receipt, reserves a slot, and counts the request.

use std::net::IpAddr;

use super::receipt::Receipts;
use super::record::Skip;
use super::{Drawing, Stores};
use crate::clock::{Millis, SECOND};
use crate::digest::Digest;
use crate::policy::site::Mode;
use crate::policy::{
    Counted, Decision, Limiter, PassMethod, Reason, Refusal, Request, Requirement, SilentQuota,
    Standing, decide,
};
use crate::scheduler::Turn;
use crate::store;

/// One request for a challenge, against the store.
pub struct Admission<'a> {
    pub request: &'a Request<'a>,
    pub address: IpAddr,
    /// The key of the receipt that came with the request.
    pub receipt: Option<Digest>,
    pub stores: &'a Stores,
    pub now: Millis,
}

pub struct Admitted {
    pub reason: Reason,
    pub requirement: Requirement,
    pub skip: Option<Skip>,
    /// The turn to draw, which only a puzzle needs.
    pub turn: Option<Turn>,
}

impl Admission<'_> {
    /// Reads the store, and changes nothing.
    pub async fn standing(&self) -> store::Result<Standing> {
        let (pressure, retry_after) = self.limiter().await?.read(self.address).await?;
        let has_receipt = match self.receipt {
            Some(key) => self.receipts().is_good(key, self.address).await?,
            None => false,
        };
        let is_managed = self.request.site.mode == Mode::Managed;
        Ok(Standing {
            pressure,
            retry_after,
            has_receipt,
            is_quota_spent: is_managed && self.quota().is_spent().await?,
        })
    }

    /// A silent challenge that is issued now would live until `silent_expiry`.
    pub async fn admit(
        &self,
        drawing: &Drawing,
        silent_expiry: Millis,
    ) -> Result<Admitted, Refusal> {
        // The store can only take a skip away, so it is not read for a visitor who gets none at best.
        let mut standing = Standing {
            has_receipt: self.receipt.is_some(),
            ..Standing::default()
        };
        if let Reason::Receipt | Reason::Calm = decide(self.request, &standing)?.reason {
            standing = self.standing().await?;
        }
        // Another request may take the receipt, the last slot or the client's calm first. Each such
        // loss is written into `standing`, and the visitor is decided on again.
        loop {
            let Decision { method, reason } = decide(self.request, &standing)?;
            let skip = match (reason, self.receipt) {
                (Reason::Receipt, Some(key)) => {
                    let taken = self.receipts().take(key).await?;
                    standing.has_receipt = taken.is_some();
                    let Some(receipt) = taken else { continue };
                    Some(Skip::Remembered(receipt))
                }
                (Reason::Calm, _) => {
                    let reserved = self.quota().reserve(silent_expiry).await?;
                    standing.is_quota_spent = reserved.is_none();
                    let Some(slot) = reserved else { continue };
                    Some(Skip::Calm(slot))
                }
                (Reason::SilentRule, _) => Some(Skip::ByRule),
                _ => None,
            };
            // The turn comes before the limits, so that a shed request counts against nobody.
            let turn = match method {
                PassMethod::Puzzle => Some(drawing.turn(self.request.site, self.address).await?),
                _ => None,
            };
            let limiter = self.limiter().await?;
            let counted = match reason {
                Reason::Calm => limiter.count_if_calm(self.address).await?,
                _ => limiter.count(self.address, method).await?,
            };
            match counted {
                Counted::Within(pressure) => {
                    return Ok(Admitted {
                        reason,
                        requirement: Requirement::new(self.request, method, pressure),
                        skip,
                        turn,
                    });
                }
                // The client was calm when the store was read, but is past `calm_heat` by now.
                Counted::Over { .. } if reason == Reason::Calm => standing.pressure.heat = f64::MAX,
                Counted::Over { retry_after }
                    if method == PassMethod::Work
                        && self.limiter().await?.read(self.address).await?.1 == 0 =>
                {
                    let seconds = retry_after.div_ceil(SECOND).max(1);
                    return Err(Refusal::NoPuzzleLimited { seconds });
                }
                Counted::Over { retry_after } => standing.retry_after = retry_after.max(1),
            }
            self.give_back(skip).await?;
        }
    }

    async fn give_back(&self, skip: Option<Skip>) -> store::Result<()> {
        match (skip, self.receipt) {
            (Some(Skip::Calm(slot)), _) => self.quota().release(slot).await,
            (Some(Skip::Remembered(receipt)), Some(key)) => self.receipts().put(key, receipt).await,
            _ => Ok(()),
        }
    }

    async fn limiter(&self) -> store::Result<Limiter<'_>> {
        self.stores.limiter(self.request, self.now).await
    }

    fn quota(&self) -> SilentQuota<'_> {
        SilentQuota {
            site: self.request.site,
            store: &*self.stores.live,
            now: self.now,
        }
    }

    fn receipts(&self) -> Receipts<'_> {
        Receipts {
            site: self.request.site,
            store: &*self.stores.live,
            now: self.now,
        }
    }
}
