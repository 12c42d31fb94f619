//! What an operator sees of each request: metrics, and a log line for a refusal.
//!
//! Labels come from the config and the code, never from a client.

use std::borrow::Cow;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};
use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

use crate::clock::{Clock, Millis, SECOND};
use crate::console::Cause;
use crate::guard::{Matches, Network, Reason, Work};
use crate::site::Site;
use crate::store::{StoreCounts, StoreError};

/// A flood must not fill the disk. The metrics still count every request.
const LOG_LINES_PER_SECOND: u64 = 50;

type Labels<const N: usize> = [(&'static str, Cow<'static, str>); N];
type Histograms<const N: usize> = Family<Labels<N>, Histogram>;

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
    registry: Registry,
    challenges: Family<Labels<2>, Counter>,
    visits: Family<Labels<1>, Counter>,
    passes: Family<Labels<2>, Counter>,
    failures: Family<Labels<4>, Counter>,
    verifications: Family<Labels<2>, Counter>,
    status_checks: Family<Labels<2>, Counter>,
    escalations: Family<Labels<1>, Counter>,
    rule_matches: Family<Labels<3>, Counter>,
    decisions: Family<Labels<2>, Counter>,
    store_errors: Counter,
    reload_failures: Counter,
    last_reload_successful: Gauge,
    live: Family<Labels<1>, Gauge>,
    work_seconds: Histograms<1>,
    solve_seconds: Histograms<2>,
    request_seconds: Histograms<1>,
    clock: Clock,
    refusal_lines: LogBudget,
    store_error_lines: LogBudget,
}

impl Telemetry {
    pub fn new(clock: Clock) -> Self {
        fn add<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
            registry.register(name, help, metric.clone());
            metric
        }
        let mut registry = Registry::with_prefix("sudoku_captcha");
        let to = &mut registry;
        let work =
            Histograms::new_with_constructor(|| Histogram::new([1.5, 3.0, 5.0, 8.0, 12.0, 20.0]));
        let solve =
            Histograms::new_with_constructor(|| Histogram::new(exponential_buckets(0.5, 2.0, 11)));
        let request = Histograms::new_with_constructor(|| {
            Histogram::new(exponential_buckets(0.0001, 2.5, 12))
        });
        let successful = Gauge::default();
        successful.set(1);
        Self {
            challenges: add(to, "challenges", "Challenges issued", Family::default()),
            visits: add(
                to,
                "visits",
                "Challenges that began a visit",
                Family::default(),
            ),
            passes: add(to, "passes", "Right answers", Family::default()),
            failures: add(
                to,
                "failures",
                "Refused challenges and answers",
                Family::default(),
            ),
            verifications: add(to, "verifications", "Verdicts on ids", Family::default()),
            status_checks: add(
                to,
                "status_checks",
                "Replies on whether an id is live",
                Family::default(),
            ),
            escalations: add(
                to,
                "escalations",
                "Challenges with raised work or wait",
                Family::default(),
            ),
            rule_matches: add(
                to,
                "rule_matches",
                "Requests for a challenge that a rule matched",
                Family::default(),
            ),
            decisions: add(
                to,
                "decisions",
                "Challenges, by why they have a puzzle or skip it",
                Family::default(),
            ),
            store_errors: add(
                to,
                "store_errors",
                "Store operations that failed or timed out",
                Counter::default(),
            ),
            reload_failures: add(
                to,
                "reload_failures",
                "Reloads that left the old config in place",
                Counter::default(),
            ),
            last_reload_successful: add(
                to,
                "last_reload_successful",
                "1 unless the latest reload failed",
                successful,
            ),
            live: add(
                to,
                "live_entries",
                "Entries in the memory store",
                Family::default(),
            ),
            work_seconds: add(
                to,
                "work_seconds",
                "Work asked for, as time on a desktop",
                work,
            ),
            solve_seconds: add(
                to,
                "solve_seconds",
                "Time from a challenge to its right answer",
                solve,
            ),
            request_seconds: add(to, "request_seconds", "Time to serve a request", request),
            registry,
            clock,
            refusal_lines: LogBudget::default(),
            store_error_lines: LogBudget::default(),
        }
    }

    pub fn issued(&self, labels: &RequestLabels, starts_visit: bool) {
        self.challenges.get_or_create(&labels.pairs()).inc();
        self.visits
            .get_or_create(&[site_label(labels.site)])
            .inc_by(starts_visit.into());
    }

    pub fn matched(&self, site: &str, matches: &Matches) {
        for rule in &matches.0 {
            let (name, effect) = (rule.name.clone().into(), rule.effect.name().into());
            self.rule_matches
                .get_or_create(&[site_label(site), ("rule", name), ("then", effect)])
                .inc();
        }
    }

    pub fn decided(&self, site: &str, reason: Reason) {
        self.decisions
            .get_or_create(&[site_label(site), ("reason", reason.name().into())])
            .inc();
    }

    pub fn work_asked(&self, site: &str, work: Work, escalated: bool) {
        let labels = [site_label(site)];
        self.work_seconds
            .get_or_create(&labels)
            .observe(work.seconds());
        self.escalations
            .get_or_create(&labels)
            .inc_by(escalated.into());
    }

    pub fn passed(&self, labels: &RequestLabels, took: Millis) {
        self.passes.get_or_create(&labels.pairs()).inc();
        self.solve_seconds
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
        self.failures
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
        self.verifications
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
        self.status_checks
            .get_or_create(&[site_label(labels.site), ("result", result.into())])
            .inc();
    }

    pub fn store_failed(&self, error: &StoreError) {
        self.store_errors.inc();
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
        self.reload_failures.inc_by((!is_successful).into());
        self.last_reload_successful.set(is_successful.into());
    }

    pub fn served(&self, route: &'static str, took: Duration) {
        self.request_seconds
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
                self.live
                    .get_or_create(&[("entry", entry.into())])
                    .set(count as i64);
            }
        }
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}

/// Limits one kind of log line, so that a flood of it cannot crowd out another kind.
#[derive(Default)]
struct LogBudget {
    second: AtomicU64,
    lines: AtomicU64,
}

impl LogBudget {
    fn allows(&self, clock: &Clock) -> bool {
        let second = clock.now() / SECOND;
        if self.second.swap(second, Relaxed) != second {
            let lines = self
                .lines
                .swap(0, Relaxed)
                .saturating_sub(LOG_LINES_PER_SECOND);
            if lines > 0 {
                tracing::info!(lines, "left out of the log; the metrics count them");
            }
        }
        self.lines.fetch_add(1, Relaxed) < LOG_LINES_PER_SECOND
    }
}

fn site_label(site: &str) -> (&'static str, Cow<'static, str>) {
    ("site", site.to_owned().into())
}
