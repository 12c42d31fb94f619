//! Decides what a visitor must do to pass. It reads no store and no clock.

use serde::{Deserialize, Serialize};

use super::{Limits, Work};
use crate::site::Site;

/// Work starts to rise when a site's excess passes reach 1/6 of `surge_per_hour`, and peaks at 1/2:
/// by default, at 200 and 600.
const SURGE_RANGE: (f64, f64) = (1.0 / 6.0, 1.0 / 2.0);

/// How a visitor passes: by a puzzle, or by work and a wait (the no-puzzle route).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    #[default]
    Puzzle,
    Work,
}

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Self::Puzzle => "puzzle",
            Self::Work => "work",
        }
    }
}

/// The recent traffic that raises the cost of a challenge.
#[derive(Clone, Copy, Default)]
pub struct Pressure {
    /// The client's recent challenges and wrong answers.
    pub heat: f64,
    /// Passes above the usual rate, as a fraction of `surge_per_hour`.
    pub passes: f64,
    /// The same for the no-puzzle route and `no_puzzle_site_per_hour`.
    pub no_puzzle_passes: f64,
}

#[derive(Debug, PartialEq)]
pub struct Requirement {
    pub method: Method,
    pub work: Option<Work>,
    /// How long an answer must wait. It is 0 with a puzzle.
    pub wait_seconds: u32,
    /// Whether pressure has raised the work or the wait.
    pub is_escalated: bool,
}

pub fn decide(site: &Site, limits: &Limits, method: Method, pressure: Pressure) -> Requirement {
    let raised = cost(limits, method, pressure);
    let has_work = site.work || method == Method::Work;
    Requirement {
        method,
        work: has_work.then(|| Work::lasting(raised.work_seconds)),
        wait_seconds: raised.wait_seconds,
        is_escalated: raised != cost(limits, method, Pressure::default()),
    }
}

#[derive(PartialEq)]
struct Cost {
    work_seconds: f64,
    wait_seconds: u32,
}

fn cost(limits: &Limits, method: Method, pressure: Pressure) -> Cost {
    let [calm, busy, max] = [limits.calm_heat, limits.busy_heat, limits.max_heat].map(f64::from);
    let until_busy = interpolate_up(
        limits.base_work,
        limits.busy_work,
        fraction(pressure.heat, (calm, busy)),
    );
    // Squared, so that it rises slowly at first, which spares a crowd behind one address.
    let by_heat = interpolate_up(
        until_busy,
        limits.max_work,
        fraction(pressure.heat, (busy, max)).powi(2),
    );
    let by_surge = interpolate_up(
        limits.base_work,
        limits.surge_work,
        fraction(pressure.passes, SURGE_RANGE),
    );
    let puzzle_work = by_heat.max(by_surge);
    match method {
        Method::Puzzle => Cost {
            work_seconds: puzzle_work,
            wait_seconds: 0,
        },
        Method::Work => {
            let surge = fraction(pressure.no_puzzle_passes, SURGE_RANGE);
            let work = interpolate_up(limits.no_puzzle_work, limits.max_work, surge);
            let wait = interpolate_up(
                limits.no_puzzle_wait.into(),
                limits.no_puzzle_max_wait.into(),
                surge,
            );
            Cost {
                work_seconds: work.max(puzzle_work),
                wait_seconds: wait.round() as u32,
            }
        }
    }
}

/// Where `value` lies between `from` and `to`: 0 to 1.
fn fraction(value: f64, (from, to): (f64, f64)) -> f64 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

/// Interpolates, but never below `from`, so that `base_work` alone can be raised in an incident.
fn interpolate_up(from: f64, to: f64, fraction: f64) -> f64 {
    from + (to - from).max(0.0) * fraction
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn work_and_wait_follow_the_pressure() {
        let site = Site::new("a".into(), Site::DEFAULT_KIND);
        for (method, [heat, passes, no_puzzle_passes], seconds, wait_seconds, is_escalated) in [
            (Method::Puzzle, [5.0, 0.1, 1.0], 1.0, 0, false),
            (Method::Puzzle, [20.0, 0.0, 0.0], 6.8, 0, true),
            (Method::Puzzle, [240.0, 0.0, 0.0], 11.0, 0, true),
            (Method::Puzzle, [0.0, 0.5, 0.0], 5.0, 0, true),
            (Method::Work, [20.0, 0.5, 0.0], 10.0, 10, false),
            (Method::Work, [0.0, 0.0, 0.5], 11.0, 60, true),
        ] {
            let pressure = Pressure {
                heat,
                passes,
                no_puzzle_passes,
            };
            let work = Some(Work::lasting(seconds));
            assert_eq!(
                decide(&site, &Limits::default(), method, pressure),
                Requirement {
                    method,
                    work,
                    wait_seconds,
                    is_escalated
                }
            );
        }
    }
}
