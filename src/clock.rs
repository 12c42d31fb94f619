//! The time, passed in so that tests need no sleep.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{SystemTime, UNIX_EPOCH};

/// Milliseconds, as stored: a duration, or a time since the Unix epoch.
pub type Millis = u64;

pub const SECOND: Millis = 1000;
pub const MINUTE: Millis = 60 * SECOND;
pub const HOUR: Millis = 60 * MINUTE;

#[derive(Clone)]
pub struct Clock(Arc<dyn Fn() -> Millis + Send + Sync>);

impl Clock {
    pub fn new(now: impl Fn() -> Millis + Send + Sync + 'static) -> Self {
        Self(Arc::new(now))
    }

    pub fn system() -> Self {
        Self::new(|| {
            let elapsed = SystemTime::now().duration_since(UNIX_EPOCH);
            elapsed.unwrap_or_default().as_millis() as Millis
        })
    }

    pub fn now(&self) -> Millis {
        (self.0)()
    }
}

/// Limits a warning to one an hour.
#[derive(Default)]
pub struct OncePerHour {
    next: AtomicU64,
}

impl OncePerHour {
    pub fn is_due(&self, now: Millis) -> bool {
        let advance = |next| (now >= next).then_some(now + HOUR);
        let order = Ordering::Relaxed;
        self.next.fetch_update(order, order, advance).is_ok()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_hourly_warning_comes_at_once_and_then_every_hour() {
        let hourly = OncePerHour::default();
        let due = [5, 6, HOUR + 4, HOUR + 5, HOUR + 6].map(|now| hourly.is_due(now));
        assert_eq!(due, [true, false, false, true, false]);
    }
}
