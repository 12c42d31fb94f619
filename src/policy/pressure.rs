//! The recent traffic that raises the cost of a challenge.

/// Work starts to rise when a site's excess passes reach 1/6 of `surge_per_hour`, and peaks at 1/2:
/// by default, at 200 and 600.
pub const SURGE_RANGE: (f64, f64) = (1.0 / 6.0, 1.0 / 2.0);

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
}

impl Pressure {
    pub fn is_surge(self) -> bool {
        self.passes > SURGE_RANGE.0
    }
}
