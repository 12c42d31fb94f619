//! How far a connection has come, and how long it may stay there.
//!
//! A connection only notes its steps. One periodic look at all of them enforces the timeouts, which
//! spares every request its timers.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::sync::atomic::{AtomicU8, AtomicU64};
use std::time::{Duration, Instant};

const HEAD_TIMEOUT: Duration = Duration::from_secs(10);
/// The routes give a body 10 s, and then still reply.
const BODY_TIMEOUT: Duration = Duration::from_secs(20);
const WRITE_TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Phase {
    /// Accepted, and silent so far.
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
    const ALL: [Self; 6] = [
        Self::New,
        Self::Idle,
        Self::ReadingHead,
        Self::ReadingBody,
        Self::Working,
        Self::Writing,
    ];

    pub fn is_between_requests(self) -> bool {
        matches!(self, Self::New | Self::Idle)
    }

    pub fn timeout(self, idle_timeout: Duration) -> Duration {
        match self {
            Self::New => HEAD_TIMEOUT.min(idle_timeout),
            Self::Idle => idle_timeout,
            Self::ReadingHead => HEAD_TIMEOUT,
            Self::ReadingBody => BODY_TIMEOUT,
            Self::Working => Duration::MAX,
            Self::Writing => WRITE_TIMEOUT,
        }
    }
}

/// Written by the connection's task, read by the server's.
pub struct Progress {
    accepted: Instant,
    phase: AtomicU8,
    /// Milliseconds after `accepted`.
    clock_started: AtomicU64,
}

impl Progress {
    pub fn new() -> Self {
        Self {
            accepted: Instant::now(),
            phase: AtomicU8::new(Phase::New as u8),
            clock_started: AtomicU64::new(0),
        }
    }

    pub fn phase(&self) -> Phase {
        Phase::ALL[usize::from(self.phase.load(Acquire))]
    }

    /// Starts a phase, and the clock anew.
    pub fn begin(&self, phase: Phase) {
        self.clock_started
            .store(self.accepted.elapsed().as_millis() as u64, Relaxed);
        self.carry_on(phase);
    }

    /// Leaves the clock running, so that a client gains no time by trickling.
    pub fn carry_on(&self, phase: Phase) {
        self.phase.store(phase as u8, Release);
    }

    /// The phase, and the time on its clock.
    pub fn at(&self, now: Instant) -> (Phase, Duration) {
        // In this order, a new phase is never seen with the clock of the one before.
        let phase = self.phase();
        let started = self.accepted + Duration::from_millis(self.clock_started.load(Relaxed));
        (phase, now.saturating_duration_since(started))
    }
}
