//! Polling, for what another process does in its own time.

use std::time::{Duration, Instant};

/// Waits for a condition, and returns how long that took.
pub fn wait_until(what: &str, mut holds: impl FnMut() -> bool) -> Duration {
    let start = Instant::now();
    while !holds() {
        assert!(
            start.elapsed().as_secs() < 60,
            "gave up waiting until {what}"
        );
        std::thread::sleep(Duration::from_millis(20));
    }
    start.elapsed()
}
