//! How a client's and a site's recent past raise the price of a challenge.

use super::{Limits, Method};

#[derive(Clone, Copy, Default)]
pub struct Pressure {
    /// The client's recent challenges and wrong answers.
    pub heat: f64,
    /// From 0 to 1, as is the next.
    pub surge: f64,
    pub no_puzzle_surge: f64,
}

impl Pressure {
    /// Seconds of work, and seconds of wait.
    pub fn price(self, limits: &Limits, method: Method) -> (f64, u32) {
        let [calm, busy, max] =
            [limits.calm_heat, limits.busy_heat, limits.max_heat].map(f64::from);
        let warm = rise(
            limits.base_work,
            limits.busy_work,
            progress(self.heat, calm, busy),
        );
        // Slowly at first, which spares a crowd behind one address.
        let hot = rise(
            warm,
            limits.max_work,
            progress(self.heat, busy, max).powi(2),
        );
        let puzzle = hot.max(rise(limits.base_work, limits.surge_work, self.surge));
        match method {
            Method::Puzzle => (puzzle, 0),
            Method::Work => {
                let work = rise(limits.no_puzzle_work, limits.max_work, self.no_puzzle_surge);
                let wait = rise(
                    limits.no_puzzle_wait.into(),
                    limits.no_puzzle_max_wait.into(),
                    self.no_puzzle_surge,
                );
                (work.max(puzzle), wait.round() as u32)
            }
        }
    }
}

/// How far `value` has come between `from` and `to`: 0 to 1.
pub fn progress(value: f64, from: f64, to: f64) -> f64 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

/// Never falls, so raising `base_work` in an incident needs no other key changed.
fn rise(from: f64, to: f64, progress: f64) -> f64 {
    from + (to - from).max(0.0) * progress
}
