//! The `[limits]` table and its defaults, which the service's simulation holds to their promises.

use std::ops::RangeInclusive;

use super::reader::Reader;
use crate::guard::{Limits, Ranges};

const COUNT: RangeInclusive<u32> = 1..=1_000_000;
const WORK: RangeInclusive<f64> = 0.001..=120.0;
const WAIT: RangeInclusive<u32> = 0..=600;

pub fn read(mut table: Reader) -> Limits {
    let limits = Limits {
        enabled: table.flag("enabled").unwrap_or(true),
        allow: table
            .list("allow", Ranges::parse)
            .into_iter()
            .flatten()
            .collect(),
        deny: table
            .list("deny", Ranges::parse)
            .into_iter()
            .flatten()
            .collect(),
        burst: table.whole("burst", COUNT).unwrap_or(70),
        per_hour: table.whole("per_hour", COUNT).unwrap_or(45),
        network_factor: table.whole("network_factor", 1..=65_536).unwrap_or(10),
        base_work: table.seconds("base_work", WORK).unwrap_or(1.0),
        busy_work: table.seconds("busy_work", WORK).unwrap_or(6.8),
        max_work: table.seconds("max_work", WORK).unwrap_or(11.0),
        calm_heat: table.whole("calm_heat", 0..=*COUNT.end()).unwrap_or(5),
        busy_heat: table.whole("busy_heat", COUNT).unwrap_or(20),
        max_heat: table.whole("max_heat", COUNT).unwrap_or(240),
        cooling_per_hour: table.whole("cooling_per_hour", COUNT).unwrap_or(10),
        surge_per_hour: table.whole("surge_per_hour", COUNT).unwrap_or(1200),
        surge_work: table.seconds("surge_work", WORK).unwrap_or(5.0),
        no_puzzle_work: table.seconds("no_puzzle_work", WORK).unwrap_or(10.0),
        no_puzzle_wait: table.whole("no_puzzle_wait", WAIT).unwrap_or(10),
        no_puzzle_max_wait: table.whole("no_puzzle_max_wait", WAIT).unwrap_or(60),
        no_puzzle_burst: table.whole("no_puzzle_burst", COUNT).unwrap_or(5),
        no_puzzle_per_hour: table.whole("no_puzzle_per_hour", COUNT).unwrap_or(3),
        no_puzzle_site_per_hour: table.whole("no_puzzle_site_per_hour", COUNT).unwrap_or(60),
    };
    let Limits {
        calm_heat,
        busy_heat,
        max_heat,
        ..
    } = limits;
    if !(calm_heat < busy_heat && busy_heat < max_heat) {
        table.refuse::<()>("busy_heat", format!("is {busy_heat}, but must lie between calm_heat ({calm_heat}) and max_heat ({max_heat})"));
    }
    table.finish();
    limits
}
