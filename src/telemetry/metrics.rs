//! The metrics, and which outcomes each of them counts.

use std::borrow::Cow;
use std::time::Instant;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Metric, Registry};

use super::{Event, GateEvent, Outcome};
use crate::clock::SECOND;
use crate::store::StoreCounts;

type Labels<const N: usize> = [(&'static str, Cow<'static, str>); N];
type Counters<const N: usize> = Family<Labels<N>, Counter>;
type Histograms<const N: usize> = Family<Labels<N>, Histogram>;

pub struct Metrics {
    registry: Registry,
    challenges: Counters<2>,
    visits: Counters<1>,
    offers: Counters<1>,
    paid_challenges: Counters<1>,
    passes: Counters<2>,
    failures: Counters<4>,
    verifications: Counters<2>,
    status_checks: Counters<2>,
    escalations: Counters<1>,
    rule_matches: Counters<3>,
    decisions: Counters<2>,
    gate_admitted: Counters<2>,
    gate_turned_away: Counters<5>,
    gate_passes: Counters<3>,
    gate_passes_ran_out: Counters<1>,
    pub(super) store_errors: Counter,
    reload_failures: Counter,
    last_reload_successful: Gauge,
    live: Family<Labels<1>, Gauge>,
    work_seconds: Histograms<1>,
    solve_seconds: Histograms<2>,
    request_seconds: Histograms<1>,
}

impl Metrics {
    pub(super) fn new() -> Self {
        let mut registry = Registry::with_prefix("sudoku_captcha");
        let to = &mut registry;
        let work =
            Histograms::new_with_constructor(|| Histogram::new([1.5, 3.0, 5.0, 8.0, 12.0, 20.0]));
        let solve =
            Histograms::new_with_constructor(|| Histogram::new(exponential_buckets(0.5, 2.0, 11)));
        let request = Histograms::new_with_constructor(|| {
            Histogram::new(exponential_buckets(0.0001, 2.5, 12))
        });
        let metrics = Self {
            challenges: add(to, "challenges", "Challenges issued"),
            visits: add(to, "visits", "Challenges that began a visit"),
            offers: add(to, "offers", "Rate limits that came with an offer of work"),
            paid_challenges: add(to, "paid_challenges", "Challenges past the first limit"),
            passes: add(to, "passes", "Right answers"),
            failures: add(to, "failures", "Refused challenges and answers"),
            verifications: add(to, "verifications", "Verdicts on ids"),
            status_checks: add(to, "status_checks", "Replies on whether an id is live"),
            escalations: add(to, "escalations", "Challenges with raised work or wait"),
            rule_matches: add(
                to,
                "rule_matches",
                "Requests for a challenge that a rule matched",
            ),
            decisions: add(
                to,
                "decisions",
                "Challenges, by why they have a puzzle or skip it",
            ),
            gate_admitted: add(to, "gate_admitted", "Requests that a gate admitted"),
            gate_turned_away: add(to, "gate_turned_away", "Requests that a gate turned away"),
            gate_passes: add(to, "gate_passes", "Passes that a gate gave"),
            gate_passes_ran_out: add(to, "gate_passes_ran_out", "Passes that were used up"),
            store_errors: add(
                to,
                "store_errors",
                "Store operations that failed or timed out",
            ),
            reload_failures: add(
                to,
                "reload_failures",
                "Reloads that left the old config in place",
            ),
            last_reload_successful: add(
                to,
                "last_reload_successful",
                "1 unless the latest reload failed",
            ),
            live: add(to, "live_entries", "Entries in the memory store"),
            work_seconds: register(
                to,
                "work_seconds",
                "Work asked for, as time on a desktop",
                work,
            ),
            solve_seconds: register(
                to,
                "solve_seconds",
                "Time from a challenge to its right answer",
                solve,
            ),
            request_seconds: register(to, "request_seconds", "Time to serve a request", request),
            registry,
        };
        metrics.last_reload_successful.set(1);
        metrics
    }

    pub(super) fn count(&self, Outcome { subject, event }: &Outcome) {
        let site = || ("site", Cow::Owned(subject.site_label().to_owned()));
        let kind = || ("kind", subject.kind.clone());
        for (name, effect) in &subject.matches {
            let (name, effect) = (name.clone().into(), effect.name().into());
            increment(
                &self.rule_matches,
                [site(), ("rule", name), ("then", effect)],
            );
        }
        let verdict = |result: &'static str| {
            increment(&self.verifications, [site(), ("result", result.into())]);
        };
        match *event {
            Event::Issued {
                starts_visit,
                decided,
                is_paid,
            } => {
                if is_paid {
                    increment(&self.paid_challenges, [site()]);
                }
                increment(&self.challenges, [site(), kind()]);
                self.visits
                    .get_or_create(&[site()])
                    .inc_by(starts_visit.into());
                let Some((reason, requirement)) = decided else {
                    return;
                };
                increment(&self.decisions, [site(), ("reason", reason.name().into())]);
                if let Some(work) = requirement.work {
                    self.work_seconds
                        .get_or_create(&[site()])
                        .observe(work.seconds());
                    let escalations = self.escalations.get_or_create(&[site()]);
                    escalations.inc_by(requirement.is_escalated.into());
                }
            }
            Event::Passed { took, .. } => {
                increment(&self.passes, [site(), kind()]);
                let seconds = took as f64 / SECOND as f64;
                self.solve_seconds
                    .get_or_create(&[site(), kind()])
                    .observe(seconds);
            }
            Event::StatusChecked { is_live } => {
                let result = if is_live { "live" } else { "dead" };
                increment(&self.status_checks, [site(), ("result", result.into())]);
            }
            Event::Gate(event) => self.count_at_gate(site(), event),
            Event::Verified { .. } => verdict("success"),
            Event::Refused(ref cause) if cause.step == "verify" => verdict(cause.reason),
            Event::Refused(ref cause) => {
                if cause.has_offer {
                    increment(&self.offers, [site()]);
                }
                let (step, reason) = (("step", cause.step.into()), ("reason", cause.reason.into()));
                increment(&self.failures, [step, site(), kind(), reason]);
            }
        }
    }

    fn count_at_gate(&self, site: (&'static str, Cow<'static, str>), event: GateEvent) {
        let label = |name, value: &'static str| (name, value.into());
        let flag = |name, value| label(name, if value { "true" } else { "false" });
        match event {
            GateEvent::Admitted(why) => {
                increment(&self.gate_admitted, [site, label("reason", why.name())])
            }
            GateEvent::TurnedAway {
                why,
                client,
                request,
                is_enforced,
            } => {
                let (why, enforced) = (label("reason", why.name()), flag("enforced", is_enforced));
                let (client, request) = (
                    label("client", client.name()),
                    label("request", request.name()),
                );
                increment(
                    &self.gate_turned_away,
                    [site, why, client, request, enforced],
                );
            }
            GateEvent::PassGiven { method, has_script } => {
                let (method, script) = (label("method", method.name()), flag("script", has_script));
                increment(&self.gate_passes, [site, method, script]);
            }
            GateEvent::PassRanOut => increment(&self.gate_passes_ran_out, [site]),
        }
    }

    pub fn count_reload(&self, is_successful: bool) {
        self.reload_failures.inc_by((!is_successful).into());
        self.last_reload_successful.set(is_successful.into());
    }

    pub async fn timed<T>(&self, route: &'static str, handling: impl Future<Output = T>) -> T {
        let start = Instant::now();
        let reply = handling.await;
        let histogram = self
            .request_seconds
            .get_or_create(&[("route", route.into())]);
        histogram.observe(start.elapsed().as_secs_f64());
        reply
    }

    /// In the OpenMetrics text format. `counts` are the memory store's.
    pub fn export(&self, counts: Option<StoreCounts>) -> String {
        if let Some(StoreCounts {
            challenges,
            ids,
            buckets,
            mailboxes,
        }) = counts
        {
            for (entry, count) in [
                ("challenge", challenges),
                ("id", ids),
                ("meter", buckets),
                ("mailbox", mailboxes),
            ] {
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

fn increment<const N: usize>(counters: &Counters<N>, labels: Labels<N>) {
    counters.get_or_create(&labels).inc();
}

fn add<M: Metric + Clone + Default>(registry: &mut Registry, name: &str, help: &str) -> M {
    register(registry, name, help, M::default())
}

fn register<M: Metric + Clone>(registry: &mut Registry, name: &str, help: &str, metric: M) -> M {
    registry.register(name, help, metric.clone());
    metric
}
