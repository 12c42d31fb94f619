//! Chooses a request's route, and counts the request against the limits.

use super::challenge::lifetime;
use super::queue::Turn;
use super::record::Skip;
use super::{Blocker, Refusal, Service};
use crate::clock::{Millis, SECOND};
use crate::config::Config;
use crate::console::InForce;
use crate::digest::Digest;
use crate::policy::address::Client;
use crate::policy::cost::{self, Pressure, Requirement};
use crate::policy::site::Site;
use crate::policy::{Admission, Effect, Guard, Matches, Method, Reason, Route, Visitor, Work};
use crate::store::{self, StoreError};

/// A request for one site's challenge, whose origin is allowed.
pub struct Request<'a> {
    pub config: &'a Config,
    pub site: &'a Site,
    pub visitor: &'a Visitor,
    pub matches: &'a Matches<'a>,
    pub measures: &'a InForce,
    pub method: Method,
    /// The key of the receipt that it came with.
    pub receipt: Option<Digest>,
    pub now: Millis,
}

impl Request<'_> {
    /// What can be decided without the store.
    pub fn screen(&self) -> Result<Reason, Refusal> {
        let (site, address, rule) = (self.site, self.visitor.address, self.matches.deciding());
        if self.method == Method::Work && !site.offers_no_puzzle {
            Err(Refusal::NoPuzzleDisabled)
        } else if self.config.limits_of(site).denies(address) {
            Err(Refusal::Denied)
        } else if let Some(rule) = rule.filter(|rule| rule.effect == Effect::Block) {
            Err(Refusal::Blocked(Blocker::Rule(rule.name.clone())))
        } else if self
            .measures
            .blocks(site.quota_id, address, &self.config.rules.geoip)
        {
            Err(Refusal::Blocked(Blocker::Console))
        } else if self.measures.is_under_attack(site.quota_id) {
            Ok(Reason::UnderAttack)
        } else {
            Ok(Reason::of_request(
                site,
                self.matches.effect(),
                self.visitor,
            ))
        }
    }

    pub fn requirement(&self, route: Route, pressure: Pressure) -> Requirement {
        let pressure = Pressure {
            is_under_attack: self.measures.is_under_attack(self.site.quota_id),
            ..pressure
        };
        let (limits, rule) = (self.config.limits_of(self.site), self.matches.deciding());
        cost::decide(self.site, limits, rule, route, pressure)
    }
}

pub struct Grant {
    pub reason: Reason,
    pub route: Route,
    pub skip: Option<Skip>,
    pub client: Option<Client>,
    pub pressure: Pressure,
    /// The turn to use the drawing threads, which only a puzzle needs.
    pub turn: Option<Turn>,
}

impl Service {
    pub(super) async fn admit(&self, request: &Request<'_>) -> Result<Grant, Refusal> {
        let failed = |error: StoreError| self.store_failed(error);
        let guard = self.guard(request.config, request.site, request.now);
        let (mut reason, mut skip) = (request.screen()?, None);
        if reason.skips_puzzle() || request.receipt.is_some() {
            (reason, skip) = self.claim_skip(request, &guard, reason).await?;
        }
        loop {
            let route = reason
                .route(request.method)
                .ok_or(Refusal::PuzzleRequired)?;
            // Taken before the limits, so that a shed request counts against nobody.
            let turn = match route {
                Route::Puzzle => Some(self.turn_to_draw(request).await?),
                _ => None,
            };
            let admission = match reason {
                Reason::Calm => guard.admit_if_calm(request.visitor.address).await,
                _ => guard.admit(request.visitor.address, route).await,
            };
            let retry_after = match admission.map_err(failed)? {
                Admission::Granted { client, pressure } => {
                    return Ok(Grant {
                        reason,
                        route,
                        skip,
                        client,
                        pressure,
                        turn,
                    });
                }
                Admission::RateLimited { retry_after } => retry_after,
            };
            self.give_back(request, skip.take()).await.map_err(failed)?;
            if reason != Reason::Calm {
                return Err(rate_limited(retry_after));
            }
            reason = Reason::BusyClient;
        }
    }

    async fn turn_to_draw(&self, request: &Request<'_>) -> Result<Turn, Refusal> {
        let (site, address) = (request.site.quota_id, request.visitor.address);
        let Some(turn) = self.drawing_queue.turn(site, address).await else {
            self.tarpit.delay().await;
            return Err(Refusal::Overloaded);
        };
        Ok(turn)
    }

    /// Spends the receipt or reserves a slot of the quota. If a limit then refuses, it is given back.
    /// It counts nothing against the client, who may yet be told that a puzzle is required.
    async fn claim_skip(
        &self,
        request: &Request<'_>,
        guard: &Guard<'_>,
        reason: Reason,
    ) -> Result<(Reason, Option<Skip>), Refusal> {
        let failed = |error: StoreError| self.store_failed(error);
        let Request {
            config, site, now, ..
        } = *request;
        let standing = guard
            .standing(request.visitor.address)
            .await
            .map_err(failed)?;
        let reason = reason.under(standing.pressure, guard.limits);
        if standing.retry_after > 0 && reason.skips_puzzle() {
            return Err(rate_limited(standing.retry_after));
        }
        if let Some(key) = request.receipt
            && let Some(credit) = self.take_credit(key, now).await.map_err(failed)?
        {
            return Ok((Reason::Receipt, Some(Skip::Remembered(credit))));
        }
        Ok(match reason {
            Reason::SilentRule => (reason, Some(Skip::ByRule)),
            Reason::Calm => {
                let work = Work::lasting(guard.limits.base_work);
                let expires = now + lifetime(config, Some(work), 0).as_millis() as Millis;
                match self
                    .quota(site, now)
                    .reserve(expires)
                    .await
                    .map_err(failed)?
                {
                    Some(slot) => (reason, Some(Skip::Calm(slot))),
                    None => (Reason::QuotaSpent, None),
                }
            }
            _ => (reason, None),
        })
    }

    async fn give_back(&self, request: &Request<'_>, skip: Option<Skip>) -> store::Result<()> {
        let Request { site, now, .. } = *request;
        match (skip, request.receipt) {
            (Some(Skip::Calm(slot)), _) => self.quota(site, now).release(slot).await,
            (Some(Skip::Remembered(credit)), Some(key)) => {
                self.put_credit(site, key, credit, now).await
            }
            _ => Ok(()),
        }
    }
}

pub fn rate_limited(retry_after: Millis) -> Refusal {
    Refusal::RateLimited {
        seconds: retry_after.div_ceil(SECOND),
    }
}
