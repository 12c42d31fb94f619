//! What a challenge costs a visitor.

use super::pressure::SURGE_RANGE;
use super::{Limits, PassMethod, Pressure, Request, Work};
use crate::render::Distortion;

#[derive(Debug, PartialEq)]
pub struct Requirement {
    pub method: PassMethod,
    pub distortion: Distortion,
    pub work: Option<Work>,
    /// How long an answer must wait. Only the no-puzzle route has a wait.
    pub wait_seconds: u32,
    /// Whether pressure or "under attack" has raised the work or the wait.
    pub is_escalated: bool,
}

impl Requirement {
    pub fn new(request: &Request, method: PassMethod, pressure: Pressure) -> Self {
        let (site, limits, rule) = (request.site, request.limits, request.matches.deciding());
        let is_under_attack = request.matches.is_under_attack();
        let raised = cost(limits, method, pressure);
        let ordinary = (site.work || method != PassMethod::Puzzle).then_some(raised.work_seconds);
        let least = rule.and_then(|rule| rule.min_work);
        let mut seconds = ordinary.into_iter().chain(least).reduce(f64::max);
        if is_under_attack {
            seconds = Some((seconds.unwrap_or(0.0) + limits.surge_work).min(Work::MAX_SECONDS));
        }
        let mut wait_seconds = raised.wait_seconds;
        if !request.has_script {
            // The wait is then all that the no-puzzle route costs, so it lasts as long as the work would have.
            let waived = seconds.take().filter(|_| method == PassMethod::Work);
            wait_seconds = wait_seconds.max(waived.unwrap_or(0.0).round() as u32);
        }
        let distortion = rule.and_then(|rule| rule.distortion);
        Self {
            method,
            distortion: distortion.unwrap_or(site.distortion),
            work: seconds.map(Work::lasting),
            wait_seconds,
            is_escalated: is_under_attack || raised != cost(limits, method, Pressure::default()),
        }
    }

    /// What a challenge past the first limit costs: `busy_work`, or more where the route, a rule, a surge or
    /// "under attack" asks that of a busy client. A change of price voids the work on an offer, so any surge
    /// counts as one at its height.
    pub fn price(request: &Request, method: PassMethod, pressure: Pressure) -> Work {
        let busy = Pressure {
            heat: request.limits.busy_heat.into(),
            passes: if pressure.is_surge() { 1.0 } else { 0.0 },
            ..Pressure::default()
        };
        let asked = Self::new(request, method, busy).work;
        Work::in_few_parts(
            asked
                .map_or(0.0, Work::seconds)
                .max(request.limits.busy_work),
        )
    }

    pub fn raise_work_to(&mut self, least: Work) {
        let is_enough = |work: &Work| work.seconds() >= least.seconds();
        self.work = self.work.filter(is_enough).or(Some(least));
    }
}

#[derive(PartialEq)]
struct Cost {
    work_seconds: f64,
    wait_seconds: u32,
}

fn cost(limits: &Limits, method: PassMethod, pressure: Pressure) -> Cost {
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
    match method {
        PassMethod::Puzzle | PassMethod::Silent | PassMethod::Remembered => Cost {
            work_seconds: puzzle_work,
            wait_seconds: 0,
        },
        PassMethod::Work => {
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
    use crate::policy::Matches;
    use crate::policy::site::Site;

    #[test]
    fn work_and_wait_follow_the_pressure() {
        let site = Site::new("a".into(), Site::DEFAULT_KIND);
        let request = Request {
            site: &site,
            limits: &Limits::default(),
            matches: Matches::default(),
            suspicion: None,
            has_script: true,
            method: Default::default(),
        };
        for (method, [heat, passes, no_puzzle_passes], seconds, wait_seconds, is_escalated) in [
            (PassMethod::Puzzle, [5.0, 0.1, 1.0], 1.0, 0, false),
            (PassMethod::Puzzle, [20.0, 0.0, 0.0], 6.8, 0, true),
            (PassMethod::Puzzle, [240.0, 0.0, 0.0], 11.0, 0, true),
            (PassMethod::Puzzle, [0.0, 0.5, 0.0], 5.0, 0, true),
            (PassMethod::Silent, [0.0, 0.0, 1.0], 1.0, 0, false),
            (PassMethod::Remembered, [20.0, 0.0, 0.0], 6.8, 0, true),
            (PassMethod::Work, [20.0, 0.5, 0.0], 10.0, 10, false),
            (PassMethod::Work, [0.0, 0.0, 0.5], 11.0, 60, true),
        ] {
            let pressure = Pressure {
                heat,
                passes,
                no_puzzle_passes,
                ..Pressure::default()
            };
            let work = Some(Work::lasting(seconds));
            assert_eq!(
                Requirement::new(&request, method, pressure),
                Requirement {
                    method,
                    distortion: site.distortion,
                    work,
                    wait_seconds,
                    is_escalated
                }
            );
        }
    }
}
