//! What a connection is doing, and since when.
//!
//! A connection only records its phase. One periodic check of all connections enforces the
//! timeouts, so a request needs no timers.

use std::sync::Mutex;
use std::time::{Duration, Instant};

use super::Timeouts;
use crate::sync::lock;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    /// Accepted, and nothing received yet.
    New,
    /// Between requests.
    Idle,
    ReadingHead,
    ReadingBody,
    /// The only phase that does not wait for the client.
    Working,
    Writing,
}

impl Phase {
    pub fn is_between_requests(self) -> bool {
        matches!(self, Self::New | Self::Idle)
    }

    pub fn timeout(self, timeouts: &Timeouts) -> Duration {
        match self {
            Self::New => timeouts.head.min(timeouts.idle),
            Self::Idle => timeouts.idle,
            Self::ReadingHead => timeouts.head,
            Self::ReadingBody => timeouts.body,
            Self::Working => Duration::MAX,
            Self::Writing => timeouts.write,
        }
    }
}

/// Written by the connection's task, and read by the server's.
pub struct PhaseTimer(Mutex<(Phase, Instant)>);

impl PhaseTimer {
    pub fn new() -> Self {
        Self(Mutex::new((Phase::New, Instant::now())))
    }

    pub fn phase(&self) -> Phase {
        lock(&self.0).0
    }

    /// Enters a phase, and restarts the timer.
    pub fn start(&self, phase: Phase) {
        *lock(&self.0) = (phase, Instant::now());
    }

    /// Enters a phase and leaves the timer running, so that a client gains no time by trickling.
    pub fn switch_to(&self, phase: Phase) {
        lock(&self.0).0 = phase;
    }

    pub fn phase_and_elapsed(&self) -> (Phase, Duration) {
        let (phase, since) = *lock(&self.0);
        (phase, since.elapsed())
    }
}
