//! Turns each request's outcome into the console's counts.

use std::sync::Arc;

use super::history::{Dimensions, History};
use crate::config::CurrentConfig;
use crate::telemetry::{Cause, Event, GateEvent, Observer, Outcome, ProxyFault, Subject};

pub struct ConsoleObserver {
    pub history: Arc<History>,
    /// For its databases of networks and countries.
    pub config: CurrentConfig,
}

impl Observer for ConsoleObserver {
    fn observe(&self, Outcome { subject, event }: &Outcome) {
        let counter = &self.history.counter;
        let locate = |address| self.config.get().rules.geoip.locate(address);
        // Every request of a gated application comes here, so those that get in are not looked up.
        let is_located = match event {
            Event::Gate(event) => matches!(event, GateEvent::TurnedAway { .. }),
            _ => true,
        };
        let dimensions = Dimensions {
            site: subject.site_id(),
            location: subject.address.filter(|_| is_located).map(locate),
            method: subject.method,
            action: subject.action.as_deref(),
            people: subject.people.unwrap_or(1),
            mailbox: subject.mailbox.as_ref(),
        };
        if let Some(site) = dimensions.site {
            counter.count_matches(site, &subject.matches);
            if let Some(secret) = subject.secret {
                counter.note_secret(site, secret);
            }
            if let Some(age) = subject.first_try {
                counter.count_first_try(site, matches!(event, Event::Passed { .. }), age);
            }
        }
        match *event {
            Event::Issued {
                starts_visit,
                is_paid,
                ..
            } => counter.count_challenge(&dimensions, starts_visit, is_paid),
            Event::Passed { took, was_puzzle } => counter.count_pass(&dimensions, took, was_puzzle),
            Event::Verified { age: Some(age) } => counter.count_verified(&dimensions, age),
            Event::Gate(event) => counter.count_at_gate(&dimensions, event),
            Event::Refused(ref cause) if is_unenforced_block(subject, cause) => {}
            Event::Refused(ref cause) => counter.count_refusal(&dimensions, cause),
            Event::Verified { age: None } | Event::StatusChecked { .. } => {}
        }
    }

    fn observe_proxy(&self, fault: ProxyFault) {
        self.history.counter.note_proxy(fault);
    }
}

/// A gate with `enforce = false` lets a blocked request in, so that is no refusal. The gate's own figures
/// count it.
fn is_unenforced_block(subject: &Subject, cause: &Cause) -> bool {
    let gate = subject.site.and_then(|site| site.gate.as_ref());
    gate.is_some_and(|gate| !gate.enforce)
        && matches!(
            (cause.step, cause.reason),
            ("gate", "blocked" | "address-denied")
        )
}
