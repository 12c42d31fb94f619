//! What a visitor would get now, and why. It changes nothing, and counts against nobody.

mod wording;

use super::admit::{Request, rate_limited};
use super::challenge::allowed_hostname;
use super::{Refusal, Service};
use crate::config::Config;
use crate::policy::address::{Asn, Country};
use crate::policy::cost::{Pressure, Requirement};
use crate::policy::site::{OPAQUE, Site};
use crate::policy::{Matches, Method, Reason, Route, Visitor};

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
            measures: &self.measures().await,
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
        let on = |route| request.requirement(route, pressure);
        let route = reason.route(Method::Silent).unwrap_or(Route::Puzzle);
        Ok(Offer {
            reason,
            pressure,
            requirement: on(route),
            no_puzzle: (route == Route::Puzzle && site.offers_no_puzzle).then(|| on(Route::Work)),
        })
    }
}

/// Adds what a browser on one of the site's pages would send.
pub fn with_browser_headers(
    mut headers: Vec<(String, String)>,
    site: &Site,
) -> Vec<(String, String)> {
    let hostname = site
        .hostnames
        .first()
        .map(ToString::to_string)
        .unwrap_or_default();
    let origin = match hostname.as_str() {
        OPAQUE => hostname,
        _ => format!("https://{}", hostname.replace('*', "www")),
    };
    for (name, value) in [("Origin", origin), ("User-Agent", "Mozilla/5.0".into())] {
        if !headers
            .iter()
            .any(|header| header.0.eq_ignore_ascii_case(name))
        {
            headers.push((name.into(), value));
        }
    }
    headers.retain(|(_, value)| !value.is_empty());
    headers
}
