//! Decides what a route costs a visitor. It reads no store and no clock.

use super::{Limits, Route, Rule, Work};
use crate::policy::site::Site;
use crate::render::Distortion;

/// Work starts to rise when a site's excess passes reach 1/6 of `surge_per_hour`, and peaks at 1/2:
/// by default, at 200 and 600.
pub const SURGE_RANGE: (f64, f64) = (1.0 / 6.0, 1.0 / 2.0);

/// The recent traffic that raises the cost of a challenge.
#[derive(Clone, Copy, Default)]
pub struct Pressure {
    /// The client's recent challenges and wrong answers.
    pub heat: f64,
    /// The same for its /24 or /48, divided by `network_factor`.
    pub network_heat: f64,
    /// Passes above the usual rate, as a fraction of `surge_per_hour`.
    pub passes: f64,
    /// The same for the no-puzzle route and `no_puzzle_site_per_hour`.
    pub no_puzzle_passes: f64,
    /// The operator has switched on "under attack" in the console.
    pub is_under_attack: bool,
}

impl Pressure {
    pub fn is_surge(self) -> bool {
        self.passes > SURGE_RANGE.0
    }
}

#[derive(Debug, PartialEq)]
pub struct Requirement {
    pub route: Route,
    pub distortion: Distortion,
    pub work: Option<Work>,
    /// How long an answer must wait. It is 0 except on the no-puzzle route.
    pub wait_seconds: u32,
    /// Whether pressure has raised the work or the wait.
    pub is_escalated: bool,
}

/// `rule` is the one that decides, if any does.
pub fn decide(
    site: &Site,
    limits: &Limits,
    rule: Option<&Rule>,
    route: Route,
    pressure: Pressure,
) -> Requirement {
    let raised = cost(limits, route, pressure);
    let ordinary = (site.work || route != Route::Puzzle).then_some(raised.work_seconds);
    let least = rule.and_then(|rule| rule.min_work);
    let mut seconds = ordinary.into_iter().chain(least).reduce(f64::max);
    if pressure.is_under_attack {
        seconds = Some((seconds.unwrap_or(0.0) + limits.surge_work).min(Work::MAX_SECONDS));
    }
    Requirement {
        route,
        distortion: rule
            .and_then(|rule| rule.distortion)
            .unwrap_or(site.distortion),
        work: seconds.map(Work::lasting),
        wait_seconds: raised.wait_seconds,
        is_escalated: pressure.is_under_attack
            || raised != cost(limits, route, Pressure::default()),
    }
}

#[derive(PartialEq)]
struct Cost {
    work_seconds: f64,
    wait_seconds: u32,
}

fn cost(limits: &Limits, route: Route, pressure: Pressure) -> Cost {
    let [calm, busy, max] = [limits.calm_heat, limits.busy_heat, limits.max_heat].map(f64::from);
    let heat = pressure.heat.max(pressure.network_heat);
    let until_busy = interpolate_up(
        limits.base_work,
        limits.busy_work,
        fraction(heat, (calm, busy)),
    );
    // Squared, so that it rises slowly at first, which spares a crowd behind one address.
    let by_heat = interpolate_up(
        until_busy,
        limits.max_work,
        fraction(heat, (busy, max)).powi(2),
    );
    let by_surge = interpolate_up(
        limits.base_work,
        limits.surge_work,
        fraction(pressure.passes, SURGE_RANGE),
    );
    let puzzle_work = by_heat.max(by_surge);
    match route {
        Route::Puzzle | Route::Silent | Route::Remembered => Cost {
            work_seconds: puzzle_work,
            wait_seconds: 0,
        },
        Route::Work => {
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
        for (route, [heat, passes, no_puzzle_passes], seconds, wait_seconds, is_escalated) in [
            (Route::Puzzle, [5.0, 0.1, 1.0], 1.0, 0, false),
            (Route::Puzzle, [20.0, 0.0, 0.0], 6.8, 0, true),
            (Route::Puzzle, [240.0, 0.0, 0.0], 11.0, 0, true),
            (Route::Puzzle, [0.0, 0.5, 0.0], 5.0, 0, true),
            (Route::Silent, [0.0, 0.0, 1.0], 1.0, 0, false),
            (Route::Remembered, [20.0, 0.0, 0.0], 6.8, 0, true),
            (Route::Work, [20.0, 0.5, 0.0], 10.0, 10, false),
            (Route::Work, [0.0, 0.0, 0.5], 11.0, 60, true),
        ] {
            let pressure = Pressure {
                heat,
                passes,
                no_puzzle_passes,
                ..Pressure::default()
            };
            let work = Some(Work::lasting(seconds));
            assert_eq!(
                decide(&site, &Limits::default(), None, route, pressure),
                Requirement {
                    route,
                    distortion: site.distortion,
                    work,
                    wait_seconds,
                    is_escalated
                }
            );
        }
    }
}
