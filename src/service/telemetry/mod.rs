//! What an operator sees of each request: metrics, and a log line for a refusal.
//!
//! Labels come from the config and the code, never from a client.

mod log_budget;
mod metrics;

use std::borrow::Cow;
use std::time::Duration;

use crate::clock::{Clock, Millis, SECOND};
use crate::console::Cause;
use crate::policy::address::Network;
use crate::policy::site::Site;
use crate::policy::{Matches, Reason, Work};
use crate::store::{StoreCounts, StoreError};
use log_budget::LogBudget;
use metrics::{Labels, Metrics};

/// A request's site and kind of challenge. Each is empty until it is known.
#[derive(Default)]
pub struct RequestLabels<'a> {
    pub site: &'a str,
    kind: Cow<'static, str>,
}

impl<'a> RequestLabels<'a> {
    pub fn new(site: &'a Site, kind: impl Into<Cow<'static, str>>) -> Self {
        Self {
            site: &site.key,
            kind: kind.into(),
        }
    }

    fn pairs(&self) -> Labels<2> {
        [site_label(self.site), ("kind", self.kind.clone())]
    }
}

pub struct Telemetry {
    metrics: Metrics,
    clock: Clock,
    refusal_lines: LogBudget,
    store_error_lines: LogBudget,
}

impl Telemetry {
    pub fn new(clock: Clock) -> Self {
        Self {
            metrics: Metrics::new(),
            clock,
            refusal_lines: LogBudget::default(),
            store_error_lines: LogBudget::default(),
        }
    }

    pub fn issued(&self, labels: &RequestLabels, starts_visit: bool) {
        self.metrics.challenges.get_or_create(&labels.pairs()).inc();
        self.metrics
            .visits
            .get_or_create(&[site_label(labels.site)])
            .inc_by(starts_visit.into());
    }

    pub fn matched(&self, site: &str, matches: &Matches) {
        for rule in &matches.0 {
            let (name, effect) = (rule.name.clone().into(), rule.effect.name().into());
            self.metrics
                .rule_matches
                .get_or_create(&[site_label(site), ("rule", name), ("then", effect)])
                .inc();
        }
    }

    pub fn decided(&self, site: &str, reason: Reason) {
        self.metrics
            .decisions
            .get_or_create(&[site_label(site), ("reason", reason.name().into())])
            .inc();
    }

    pub fn work_asked(&self, site: &str, work: Work, escalated: bool) {
        let labels = [site_label(site)];
        self.metrics
            .work_seconds
            .get_or_create(&labels)
            .observe(work.seconds());
        self.metrics
            .escalations
            .get_or_create(&labels)
            .inc_by(escalated.into());
    }

    pub fn passed(&self, labels: &RequestLabels, took: Millis) {
        self.metrics.passes.get_or_create(&labels.pairs()).inc();
        self.metrics
            .solve_seconds
            .get_or_create(&labels.pairs())
            .observe(took as f64 / SECOND as f64);
        tracing::debug!(
            site = labels.site,
            kind = &*labels.kind,
            milliseconds = took,
            "passed"
        );
    }

    pub fn refused(&self, labels: &RequestLabels, cause: &Cause, hint: Option<&str>) {
        let ([site, kind], step, reason) = (labels.pairs(), cause.step, cause.reason);
        self.metrics
            .failures
            .get_or_create(&[("step", step.into()), site, kind, ("reason", reason.into())])
            .inc();
        if self.refusal_lines.allows(&self.clock) {
            tracing::info!(
                step,
                site = labels.site,
                kind = &*labels.kind,
                reason,
                hostname = cause.hostname,
                hint,
                "ref" = %cause.reference,
                "refused"
            );
        }
    }

    pub fn verified(&self, labels: &RequestLabels, failure: Option<&Cause>) {
        let (site, result) = (labels.site, failure.map_or("success", |cause| cause.reason));
        self.metrics
            .verifications
            .get_or_create(&[site_label(site), ("result", result.into())])
            .inc();
        if let Some(cause) = failure
            && self.refusal_lines.allows(&self.clock)
        {
            tracing::info!(step = "verify", site, reason = result, "ref" = %cause.reference, "refused");
        }
    }

    /// A dead id is what every sent form leads to, so it gets no log line.
    pub fn status_checked(&self, labels: &RequestLabels, is_live: bool) {
        let result = if is_live { "live" } else { "dead" };
        self.metrics
            .status_checks
            .get_or_create(&[site_label(labels.site), ("result", result.into())])
            .inc();
    }

    pub fn store_failed(&self, error: &StoreError) {
        self.metrics.store_errors.inc();
        if self.store_error_lines.allows(&self.clock) {
            tracing::error!(%error, "the store failed");
        }
    }

    pub fn wrong_token(&self, network: Network) {
        if self.refusal_lines.allows(&self.clock) {
            tracing::warn!(%network, "the console refused a wrong token");
        }
    }

    pub fn loaded(&self, is_successful: bool) {
        self.metrics.reload_failures.inc_by((!is_successful).into());
        self.metrics
            .last_reload_successful
            .set(is_successful.into());
    }

    pub fn served(&self, route: &'static str, took: Duration) {
        self.metrics
            .request_seconds
            .get_or_create(&[("route", route.into())])
            .observe(took.as_secs_f64());
    }

    pub fn export(&self, counts: Option<StoreCounts>) -> String {
        if let Some(StoreCounts {
            challenges,
            ids,
            buckets,
        }) = counts
        {
            for (entry, count) in [("challenge", challenges), ("id", ids), ("meter", buckets)] {
                self.metrics
                    .live
                    .get_or_create(&[("entry", entry.into())])
                    .set(count as i64);
            }
        }
        self.metrics.encode()
    }
}

fn site_label(site: &str) -> (&'static str, Cow<'static, str>) {
    ("site", site.to_owned().into())
}
