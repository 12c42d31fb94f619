//! Carries out a decision in the store: spends the receipt or the payment, and counts the request.

use std::net::IpAddr;
use std::time::Duration;

use super::checking::Checking;
use super::payment::{Offers, Payment};
use super::receipt::Receipts;
use super::record::Skip;
use super::{Drawing, Stores};
use crate::clock::Millis;
use crate::digest::Digest;
use crate::policy::site::Mode;
use crate::policy::{
    Decision, Method, PassMethod, Quota, Reason, Refusal, Request, Requirement, Standing, Tier,
    decide,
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

/// What it takes to make an offer, and to check the payment that came with the request.
pub struct Paying<'a> {
    pub payment: Option<&'a Payment>,
    pub checking: &'a Checking,
    pub challenge_ttl: Duration,
    pub shared_now: Millis,
}

pub struct Admitted {
    pub decision: Decision,
    pub requirement: Requirement,
    pub skip: Option<Skip>,
    /// The turn to draw, which only a puzzle needs.
    pub turn: Option<Turn>,
}

impl Admission<'_> {
    /// Reads the store, and changes nothing.
    pub async fn standing(&self) -> store::Result<Standing> {
        let (site, store, now) = (self.request.site, &*self.stores.live, self.now);
        let limiter = self.stores.limiter(self.request, now).await?;
        let has_receipt = match self.receipt {
            Some(key) => self.receipts().is_good(key, self.address).await?,
            None => false,
        };
        let is_wait = self.request.method == Method::Work;
        let is_quota_spent = match (self.request.has_script, site.mode) {
            (false, _) => Quota::no_script(site, is_wait).is_spent(store, now).await?,
            (true, Mode::Managed) => Quota::silent(site).is_spent(store, now).await?,
            (true, Mode::Puzzle) => false,
        };
        Ok(Standing {
            has_receipt,
            is_quota_spent,
            ..limiter.read(self.address).await?
        })
    }

    pub async fn admit(&self, drawing: &Drawing, paying: Paying<'_>) -> Result<Admitted, Refusal> {
        let (request, address) = (self.request, self.address);
        let limiter = self.stores.limiter(request, self.now).await?;
        let payment = paying.payment.filter(|_| request.limits.apply_to(address));
        // The store can only make things worse, so it is not read for a visitor who gets a puzzle at best.
        // A payment is worth checking only if a limit has room for it.
        let mut standing = Standing {
            has_receipt: self.receipt.is_some(),
            ..Standing::default()
        };
        let at_best = decide(request, &standing)?.reason;
        if matches!(at_best, Reason::Receipt | Reason::Calm | Reason::NoScript) || payment.is_some()
        {
            standing = self.standing().await?;
        }
        // Another request may be first to take the receipt, the payment, the client's calm or the last
        // room in a limit. The visitor is then decided on again.
        loop {
            let decision = decide(request, &standing)?;
            let (method, reason) = (decision.method, decision.reason);
            let pressure = standing.pressure;
            let offers = || Offers {
                limiter: &limiter,
                address,
                price: Requirement::price(request, method, pressure),
                offers_no_puzzle: request.site.offers_no_puzzle,
                challenge_ttl: paying.challenge_ttl,
                shared_now: paying.shared_now,
            };
            let paid = match payment {
                Some(payment) => offers().check(payment, paying.checking).await?,
                None => None,
            };
            let is_unpaid = decision.tier == Tier::Paid && paid.is_none();
            let skip = match (reason, self.receipt) {
                (Reason::Receipt, Some(key)) => {
                    let taken = self.receipts().take(key).await?;
                    standing.has_receipt = taken.is_some();
                    let Some(receipt) = taken else { continue };
                    Some(Skip::Remembered(receipt))
                }
                _ if is_unpaid => {
                    return Err(standing.rate_limited(method, Some(offers().make().await?)));
                }
                (Reason::Calm, _) => Some(Skip::Calm),
                (Reason::SilentRule, _) => Some(Skip::ByRule),
                _ => None,
            };
            // The turn comes before the limits, so that a shed request counts against nobody.
            let turn = match method {
                PassMethod::Puzzle => Some(drawing.turn(request.site, address).await?),
                _ => None,
            };
            if let Some(pressure) = limiter.count(address, decision, paid).await? {
                let mut requirement = Requirement::new(request, method, pressure);
                if paid.is_some() {
                    requirement.work = None;
                } else if is_unpaid {
                    // A receipt vouches for its holder, who therefore pays with the answer.
                    requirement.raise_work_to(offers().price);
                }
                return Ok(Admitted {
                    decision,
                    requirement,
                    skip,
                    turn,
                });
            }
            drop(turn);
            if let (Some(Skip::Remembered(receipt)), Some(key)) = (skip, self.receipt) {
                self.receipts().put(key, receipt).await?;
            }
            let counts = limiter.read(address).await?;
            (standing.waits, standing.no_puzzle_waits) = (counts.waits, counts.no_puzzle_waits);
            standing.pressure.passes = counts.pressure.passes;
            // A visitor has one try at being calm, so that the loop ends even if the read and the count disagree.
            if reason == Reason::Calm {
                standing.pressure.heat = f64::MAX;
            }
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
