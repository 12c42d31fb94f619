//! Every metric's name, help text and buckets.

use std::borrow::Cow;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

pub type Labels<const N: usize> = [(&'static str, Cow<'static, str>); N];
type Histograms<const N: usize> = Family<Labels<N>, Histogram>;

pub struct Metrics {
    registry: Registry,
    pub challenges: Family<Labels<2>, Counter>,
    pub visits: Family<Labels<1>, Counter>,
    pub passes: Family<Labels<2>, Counter>,
    pub failures: Family<Labels<4>, Counter>,
    pub verifications: Family<Labels<2>, Counter>,
    pub status_checks: Family<Labels<2>, Counter>,
    pub escalations: Family<Labels<1>, Counter>,
    pub rule_matches: Family<Labels<3>, Counter>,
    pub decisions: Family<Labels<2>, Counter>,
    pub store_errors: Counter,
    pub reload_failures: Counter,
    pub last_reload_successful: Gauge,
    pub live: Family<Labels<1>, Gauge>,
    pub work_seconds: Histograms<1>,
    pub solve_seconds: Histograms<2>,
    pub request_seconds: Histograms<1>,
}

impl Metrics {
    pub fn new() -> Self {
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
        }
    }

    /// In the OpenMetrics text format.
    pub fn encode(&self) -> String {
        let mut text = String::new();
        // Writing to a string cannot fail.
        let _ = prometheus_client::encoding::text::encode(&mut text, &self.registry);
        text
    }
}
