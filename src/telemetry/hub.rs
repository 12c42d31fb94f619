//! Hands each outcome to all who want it.

use std::sync::Arc;

use super::log::Log;
use super::metrics::Metrics;
use super::{Cause, Event, Outcome, ProxyFault, Reference, Subject};
use crate::clock::Clock;
use crate::policy::Refusal;

/// Called on the request's own thread, so it must not block.
pub trait Observer: Send + Sync {
    fn observe(&self, outcome: &Outcome);

    fn observe_proxy(&self, fault: ProxyFault);
}

/// A refusal, and the reference under which it was logged.
#[derive(Debug)]
pub struct Refused {
    pub refusal: Refusal,
    /// `None` if nobody was turned away.
    pub reference: Option<Reference>,
}

pub struct Telemetry {
    pub metrics: Metrics,
    log: Log,
    observer: Option<Arc<dyn Observer>>,
}

impl Telemetry {
    pub fn new(clock: Clock, observer: Option<Arc<dyn Observer>>) -> Self {
        Self {
            metrics: Metrics::new(),
            log: Log::new(clock),
            observer,
        }
    }

    pub fn report(&self, subject: &Subject, event: Event) {
        let outcome = Outcome { subject, event };
        self.metrics.count(&outcome);
        self.log.write(&outcome);
        if let Some(observer) = &self.observer {
            observer.observe(&outcome);
        }
    }

    pub fn refuse(&self, subject: &Subject, step: &'static str, refusal: Refusal) -> Refused {
        match &refusal {
            // This only tells the widget to ask for a puzzle, and that request is counted.
            Refusal::PuzzleRequired => {
                let reference = None;
                return Refused { refusal, reference };
            }
            Refusal::StoreFailed(error) => self.store_failed(error),
            _ => {}
        }
        let cause = Cause::of_refusal(subject, step, &refusal);
        let reference = Some(cause.reference);
        self.report(subject, Event::Refused(cause));
        Refused { refusal, reference }
    }

    /// For a reason that is no [`Refusal`]: that of a verdict, or of a request that could not be read.
    pub fn refuse_for(
        &self,
        subject: &Subject,
        step: &'static str,
        reason: &'static str,
    ) -> Reference {
        let cause = Cause::new(subject, step, reason);
        let reference = cause.reference;
        self.report(subject, Event::Refused(cause));
        reference
    }

    pub fn store_failed(&self, error: &str) {
        self.metrics.store_errors.inc();
        self.log.store_failed(error);
    }

    /// `header` is the one that should hold the visitor's address.
    pub fn proxy_fault(&self, fault: ProxyFault, header: &str) {
        self.log.proxy_fault(fault, header);
        if let Some(observer) = &self.observer {
            observer.observe_proxy(fault);
        }
    }
}
