//! The settings of the `[limits]` table. The flow's simulation tests what the defaults achieve.

use std::net::IpAddr;
use std::sync::Arc;

use super::Rule;
use super::address::Ranges;

/// Work and waits are in seconds. docs/reference/limits.md explains each key.
#[derive(Clone)]
pub struct Limits {
    pub enabled: bool,
    pub allow: Ranges,
    pub deny: Arc<Rule>,
    pub burst: u32,
    pub per_hour: u32,
    pub network_factor: u32,
    pub base_work: f64,
    pub busy_work: f64,
    pub max_work: f64,
    pub calm_heat: u32,
    pub busy_heat: u32,
    pub max_heat: u32,
    pub cooling_per_hour: u32,
    pub surge_per_hour: u32,
    pub surge_work: f64,
    pub no_puzzle_work: f64,
    pub no_puzzle_wait: u32,
    pub no_puzzle_max_wait: u32,
    pub no_puzzle_burst: u32,
    pub no_puzzle_per_hour: u32,
    pub no_puzzle_site_per_hour: u32,
}

impl Limits {
    /// Whether this address is rate-limited and escalated.
    pub fn apply_to(&self, address: IpAddr) -> bool {
        self.enabled && !self.allow.contains(address)
    }
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            enabled: true,
            allow: Ranges::default(),
            deny: Rule::deny(Ranges::default(), Ranges::default()).into(),
            burst: 70,
            per_hour: 45,
            network_factor: 10,
            base_work: 1.0,
            busy_work: 6.8,
            max_work: 11.0,
            calm_heat: 5,
            busy_heat: 20,
            max_heat: 240,
            cooling_per_hour: 10,
            surge_per_hour: 1200,
            surge_work: 5.0,
            no_puzzle_work: 10.0,
            no_puzzle_wait: 10,
            no_puzzle_max_wait: 60,
            no_puzzle_burst: 5,
            no_puzzle_per_hour: 3,
            no_puzzle_site_per_hour: 60,
        }
    }
}
