//! The tables `[limits]` and `[site.limits]`, and the keys about proxies.

use std::ops::RangeInclusive;

use super::reader::Reader;
use crate::policy::address::{Proxies, Ranges};
use crate::policy::{Limits, Rule, Work};

const COUNT: RangeInclusive<u32> = 1..=1_000_000;
pub const WORK: RangeInclusive<f64> = 0.001..=Work::MAX_SECONDS;
const WAIT: RangeInclusive<u32> = 0..=600;

/// A key that the table lacks keeps its value in `default`.
pub fn read(mut table: Reader, default: Limits) -> Limits {
    let sets_heat = ["calm_heat", "busy_heat", "max_heat"]
        .iter()
        .any(|key| table.has(key));
    let allow = read_ranges(&mut table, "allow").unwrap_or(default.allow);
    let deny = read_ranges(&mut table, "deny").or(default.deny.when.ranges.clone());
    let limits = Limits {
        enabled: table.boolean("enabled").unwrap_or(default.enabled),
        deny: Rule::deny(deny.unwrap_or_default(), allow.clone()).into(),
        allow,
        burst: table.integer("burst", COUNT).unwrap_or(default.burst),
        per_hour: table.integer("per_hour", COUNT).unwrap_or(default.per_hour),
        network_factor: table
            .integer("network_factor", 1..=65_536)
            .unwrap_or(default.network_factor),
        base_work: table
            .seconds("base_work", WORK)
            .unwrap_or(default.base_work),
        busy_work: table
            .seconds("busy_work", WORK)
            .unwrap_or(default.busy_work),
        max_work: table.seconds("max_work", WORK).unwrap_or(default.max_work),
        calm_heat: table
            .integer("calm_heat", 0..=*COUNT.end())
            .unwrap_or(default.calm_heat),
        busy_heat: table
            .integer("busy_heat", COUNT)
            .unwrap_or(default.busy_heat),
        max_heat: table.integer("max_heat", COUNT).unwrap_or(default.max_heat),
        cooling_per_hour: table
            .integer("cooling_per_hour", COUNT)
            .unwrap_or(default.cooling_per_hour),
        surge_per_hour: table
            .integer("surge_per_hour", COUNT)
            .unwrap_or(default.surge_per_hour),
        surge_work: table
            .seconds("surge_work", WORK)
            .unwrap_or(default.surge_work),
        no_puzzle_work: table
            .seconds("no_puzzle_work", WORK)
            .unwrap_or(default.no_puzzle_work),
        no_puzzle_wait: table
            .whole_seconds("no_puzzle_wait", WAIT)
            .unwrap_or(default.no_puzzle_wait),
        no_puzzle_max_wait: table
            .whole_seconds("no_puzzle_max_wait", WAIT)
            .unwrap_or(default.no_puzzle_max_wait),
        no_puzzle_burst: table
            .integer("no_puzzle_burst", COUNT)
            .unwrap_or(default.no_puzzle_burst),
        no_puzzle_per_hour: table
            .integer("no_puzzle_per_hour", COUNT)
            .unwrap_or(default.no_puzzle_per_hour),
        no_puzzle_site_per_hour: table
            .integer("no_puzzle_site_per_hour", COUNT)
            .unwrap_or(default.no_puzzle_site_per_hour),
    };
    let Limits {
        calm_heat,
        busy_heat,
        max_heat,
        ..
    } = limits;
    if sets_heat && !(calm_heat < busy_heat && busy_heat < max_heat) {
        table.report_problem::<()>("busy_heat", format!("is {busy_heat}, but must lie between calm_heat ({calm_heat}) and max_heat ({max_heat})"));
    }
    table.finish();
    limits
}

pub fn read_proxies(top: &mut Reader) -> Proxies {
    Proxies {
        trusted: read_ranges(top, "trusted_proxies").unwrap_or_default(),
        header: top
            .text("client_ip_header", header_name)
            .unwrap_or(Proxies::default().header),
    }
}

fn read_ranges(table: &mut Reader, key: &'static str) -> Option<Ranges> {
    table.words(key, Ranges::parse).map(Ranges::from_iter)
}

pub fn header_name(text: &str) -> Result<String, String> {
    let is_name = !text.is_empty()
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    let name = is_name.then(|| text.to_ascii_lowercase());
    name.ok_or_else(|| {
        format!("{text:?} is not a header's name; write one such as \"X-Forwarded-For\"")
    })
}
