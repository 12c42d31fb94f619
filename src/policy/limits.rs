//! The settings of the `[limits]` table. The flow's simulation tests what the defaults achieve.

use std::net::IpAddr;
use std::sync::Arc;

use super::Rule;
use super::address::Ranges;

const DEFAULT_CROWD_FACTOR: u32 = 5;

/// Work and waits are in seconds. docs/reference/limits.md explains each key.
#[derive(Clone)]
pub struct Limits {
    pub enabled: bool,
    pub allow: Ranges,
    pub deny: Arc<Rule>,
    pub burst: u32,
    pub per_hour: u32,
    pub network_factor: u32,
    /// `None` unless the config sets it.
    pub crowd_factor: Option<u32>,
    /// Whether the config sets `burst` or `per_hour`.
    pub is_rate_set: bool,
    /// The same for the no-puzzle route's two keys.
    pub is_no_puzzle_rate_set: bool,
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
    pub email_per_day: u32,
}

/// A rate limit. With the challenges that are paid for, a client gets `crowd_factor` times as many.
#[derive(Clone, Copy)]
pub struct Rate {
    pub burst: u32,
    pub per_hour: u32,
    pub crowd_factor: u32,
}

impl Limits {
    /// Whether this address is rate-limited and escalated.
    pub fn apply_to(&self, address: IpAddr) -> bool {
        self.enabled && !self.allow.contains(address)
    }

    pub fn rate(&self) -> Rate {
        self.rate_of(self.burst, self.per_hour, self.is_rate_set)
    }

    pub fn no_puzzle_rate(&self) -> Rate {
        let is_set = self.is_rate_set || self.is_no_puzzle_rate_set;
        self.rate_of(self.no_puzzle_burst, self.no_puzzle_per_hour, is_set)
    }

    /// A limit that an operator wrote is hard, unless they also wrote `crowd_factor`.
    fn rate_of(&self, burst: u32, per_hour: u32, is_set: bool) -> Rate {
        let by_default = if is_set { 1 } else { DEFAULT_CROWD_FACTOR };
        Rate {
            burst,
            per_hour,
            crowd_factor: self.crowd_factor.unwrap_or(by_default),
        }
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
            crowd_factor: None,
            is_rate_set: false,
            is_no_puzzle_rate_set: false,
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
            email_per_day: 3,
        }
    }
}
