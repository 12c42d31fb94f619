//! How long a challenge or an offer can be answered.

use std::time::Duration;

use crate::policy::Work;

/// Each second of work after the first adds 6 s. A slow phone needs about four times as long as the
/// reference machine, and the rest allows for bad luck.
const EXTRA_SECONDS_PER_WORK_SECOND: f64 = 6.0;

/// `challenge_ttl`, and what the work and the wait add to it.
pub fn lifetime(challenge_ttl: Duration, work: Option<Work>, wait_seconds: u32) -> Duration {
    let long_work = (work.map_or(0.0, Work::seconds) - 1.0).max(0.0);
    let extra = (long_work * EXTRA_SECONDS_PER_WORK_SECOND) as u64 + u64::from(wait_seconds);
    challenge_ttl + Duration::from_secs(extra)
}
