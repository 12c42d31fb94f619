//! What a visitor would get now, and why. It changes nothing, and counts against nobody.

use super::admit::{Request, rate_limited};
use super::challenge::allowed_hostname;
use super::{Refusal, Service};
use crate::config::Config;
use crate::guard::policy::{self, Pressure, Requirement};
use crate::guard::{Asn, Country, Matches, Method, Reason, Route, Visitor};
use crate::site::Site;

pub struct Explanation<'a> {
    pub asn: Option<Asn>,
    pub country: Option<Country>,
    pub matches: Matches<'a>,
    pub outcome: Result<Offer, Refusal>,
}

pub struct Offer {
    pub reason: Reason,
    pub pressure: Pressure,
    pub requirement: Requirement,
    /// What the no-puzzle route would take, if the visitor has a puzzle and may go that way instead.
    pub no_puzzle: Option<Requirement>,
}

impl Service {
    /// For a visitor with no receipt.
    pub async fn explain<'a>(
        &self,
        config: &'a Config,
        site: &Site,
        visitor: &Visitor,
    ) -> Explanation<'a> {
        let matches = config.rules.matching(site.id, visitor);
        let request = Request {
            config,
            site,
            visitor,
            matches: &matches,
            method: Method::Puzzle,
            receipt: None,
            now: self.clock.now(),
        };
        Explanation {
            asn: config.rules.geoip.asn(visitor.address),
            country: config.rules.geoip.country(visitor.address),
            outcome: self.offer(&request).await,
            matches,
        }
    }

    async fn offer(&self, request: &Request<'_>) -> Result<Offer, Refusal> {
        let failed = |error| self.store_failed(error);
        let Request {
            config,
            site,
            visitor,
            now,
            ..
        } = *request;
        allowed_hostname(site, visitor)?;
        let (reason, guard) = (request.screen()?, self.guard(config, site, now));
        let standing = guard.standing(visitor.address).await.map_err(failed)?;
        if standing.retry_after > 0 {
            return Err(rate_limited(standing.retry_after));
        }
        let pressure = standing.pressure;
        let mut reason = reason.under(pressure, guard.limits);
        if reason == Reason::Calm && self.quota(site, now).is_spent().await.map_err(failed)? {
            reason = Reason::QuotaSpent;
        }
        let rule = request.matches.deciding();
        let on = |route| policy::decide(site, guard.limits, rule, route, pressure);
        let route = reason.route(Method::Silent).unwrap_or(Route::Puzzle);
        Ok(Offer {
            reason,
            pressure,
            requirement: on(route),
            no_puzzle: (route == Route::Puzzle && site.offers_no_puzzle).then(|| on(Route::Work)),
        })
    }
}
