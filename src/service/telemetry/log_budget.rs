//! A limit on the lines logged in a second.

use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use crate::clock::{Clock, SECOND};

/// A flood must not fill the disk. The metrics still count every request.
const LOG_LINES_PER_SECOND: u64 = 50;

/// Limits one kind of log line, so that a flood of it cannot crowd out another kind.
#[derive(Default)]
pub struct LogBudget {
    second: AtomicU64,
    lines: AtomicU64,
}

impl LogBudget {
    pub fn allows(&self, clock: &Clock) -> bool {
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
