//! Hands each request's outcome to the metrics and the log, and to the console if it is on.

use std::borrow::Cow;
use std::net::IpAddr;
use std::sync::Arc;

use super::telemetry::RequestLabels;
use super::test_keys::TestKey;
use super::verify::Spent;
use super::{Refusal, Service, VerifyFailure};
use crate::clock::Millis;
use crate::config::{Config, Problems};
use crate::console::{Cause, ProxyFault, Reference, Subject};
use crate::policy::site::Site;
use crate::policy::{Matches, Route};
use crate::site_id::SiteId;

/// What a step has learnt of its request so far.
#[derive(Default)]
pub struct Trace<'a> {
    pub labels: RequestLabels<'a>,
    /// The site as the console counts it, where all of the demo's are one.
    pub site: Option<SiteId>,
    pub address: Option<IpAddr>,
    pub route: Option<Route>,
    pub action: Option<String>,
    /// The rule that decides, or else the first that matched.
    pub rule: Option<String>,
}

impl<'a> Trace<'a> {
    pub fn of_request(config: &Config, address: Option<IpAddr>, sitekey: Option<&str>) -> Self {
        let site = sitekey.and_then(|key| match TestKey::of_sitekey(config, key.trim()) {
            Some(test) => Some(test.site),
            None => config.sites.requested(key).map(Arc::as_ref),
        });
        Self {
            site: site.map(|site| site.quota_id),
            address,
            ..Self::default()
        }
    }

    pub fn set_site(&mut self, site: &'a Site, kind: impl Into<Cow<'static, str>>) {
        self.labels = RequestLabels::new(site, kind);
        self.site = Some(site.quota_id);
    }

    fn subject(&self, config: &Config) -> Subject<'_> {
        Subject {
            site: self.site,
            location: self
                .address
                .map(|address| config.rules.geoip.locate(address)),
            route: self.route,
            action: self.action.as_deref(),
        }
    }
}

/// A refusal, and the reference under which it was logged.
#[derive(Debug)]
pub struct Refused {
    pub refusal: Refusal,
    /// `None` if nobody was turned away.
    pub reference: Option<Reference>,
}

impl Service {
    pub(super) fn report_matches(&self, site: &Site, matches: &Matches) {
        self.telemetry.matched(&site.key, matches);
        if let Some(console) = &self.console {
            console.count_matches(site.quota_id, &matches.0);
        }
    }

    pub(super) fn report_challenge(&self, config: &Config, trace: &Trace, starts_visit: bool) {
        self.telemetry.issued(&trace.labels, starts_visit);
        if let Some(console) = &self.console {
            console.count_challenge(&trace.subject(config), starts_visit);
        }
    }

    pub(super) fn report_pass(
        &self,
        config: &Config,
        trace: &Trace,
        took: Millis,
        was_puzzle: bool,
    ) {
        self.telemetry.passed(&trace.labels, took);
        if let Some(console) = &self.console {
            console.count_pass(&trace.subject(config), took, was_puzzle);
        }
    }

    pub(super) fn report_refusal(
        &self,
        config: &Config,
        step: &'static str,
        trace: &Trace,
        refusal: Refusal,
    ) -> Refused {
        let (hostname, hint) = match &refusal {
            Refusal::OriginNotAllowed { hostname, hint } => (hostname.as_deref(), hint.as_deref()),
            _ => (None, None),
        };
        let rule = match &refusal {
            Refusal::Blocked(blocker) => Some(blocker.name()),
            _ => trace.rule.as_deref(),
        };
        let cause = Cause {
            hostname,
            rule,
            ..Cause::new(trace.site, step, refusal.reason())
        };
        self.telemetry.refused(&trace.labels, &cause, hint);
        self.count_refusal(config, trace, &cause);
        Refused {
            reference: Some(cause.reference),
            refusal,
        }
    }

    /// For a request that could not be read, and so never reached a step.
    pub fn report_unread(
        &self,
        step: &'static str,
        reason: &'static str,
        address: Option<IpAddr>,
        sitekey: Option<&str>,
    ) -> Reference {
        let config = self.config();
        let trace = Trace::of_request(&config, address, sitekey);
        let cause = Cause::new(trace.site, step, reason);
        self.telemetry.refused(&trace.labels, &cause, None);
        self.count_refusal(&config, &trace, &cause);
        cause.reference
    }

    pub fn report_unread_verify(&self, failure: VerifyFailure) {
        self.report_rejected_id(&self.config(), &Trace::default(), failure);
    }

    pub(super) fn report_rejected_id(
        &self,
        config: &Config,
        trace: &Trace,
        failure: VerifyFailure,
    ) {
        let cause = Cause::new(trace.site, "verify", failure.codes()[0]);
        self.telemetry.verified(&trace.labels, Some(&cause));
        self.count_refusal(config, trace, &cause);
    }

    pub(super) fn report_redeemed(&self, trace: &Trace, Spent { pass, age }: &Spent) {
        self.telemetry.verified(&trace.labels, None);
        if let (Some(console), Some(age)) = (&self.console, *age) {
            let subject = Subject {
                site: trace.site,
                location: None,
                route: Some(pass.method),
                action: Some(&pass.context.action),
            };
            console.count_verified(&subject, age);
        }
    }

    pub fn report_proxy(&self, fault: ProxyFault) {
        if let Some(console) = &self.console {
            console.note_proxy(fault);
        }
    }

    /// The config was read, at start or for a reload. `problems` are why a reload failed.
    pub async fn report_load(&self, problems: Option<&Problems>) {
        self.telemetry.loaded(problems.is_none());
        if let Some(console) = &self.console {
            console.note_load(problems.map(Problems::places)).await;
        }
    }

    fn count_refusal(&self, config: &Config, trace: &Trace, cause: &Cause) {
        if let Some(console) = &self.console {
            console.count_refusal(&trace.subject(config), cause);
        }
    }
}
