//! The tables `[limits]` and `[site.limits]`, and the keys about proxies.

use std::net::SocketAddr;
use std::ops::RangeInclusive;

use super::reader::Reader;
use crate::policy::address::{Proxies, Ranges};
use crate::policy::{Limits, Rule, Work};

const COUNT: RangeInclusive<u32> = 1..=1_000_000;
pub const WORK: RangeInclusive<f64> = 0.001..=Work::MAX_SECONDS;
const WAIT: RangeInclusive<u32> = 0..=600;

/// A key that the table lacks keeps its value in `limits`.
pub fn read(mut table: Reader, mut limits: Limits) -> Limits {
    let sets_heat = ["calm_heat", "busy_heat", "max_heat"]
        .iter()
        .any(|key| table.has(key));
    limits.enabled = table.boolean("enabled").unwrap_or(limits.enabled);
    limits.allow = read_ranges(&mut table, "allow").unwrap_or(limits.allow);
    let deny = read_ranges(&mut table, "deny").or(limits.deny.when.ranges.clone());
    limits.deny = Rule::deny(deny.unwrap_or_default(), limits.allow.clone()).into();
    for (key, count, range) in [
        ("burst", &mut limits.burst, COUNT),
        ("per_hour", &mut limits.per_hour, COUNT),
        ("network_factor", &mut limits.network_factor, 1..=65_536),
        ("calm_heat", &mut limits.calm_heat, 0..=*COUNT.end()),
        ("busy_heat", &mut limits.busy_heat, COUNT),
        ("max_heat", &mut limits.max_heat, COUNT),
        ("cooling_per_hour", &mut limits.cooling_per_hour, COUNT),
        ("surge_per_hour", &mut limits.surge_per_hour, COUNT),
        ("no_puzzle_burst", &mut limits.no_puzzle_burst, COUNT),
        ("no_puzzle_per_hour", &mut limits.no_puzzle_per_hour, COUNT),
        (
            "no_puzzle_site_per_hour",
            &mut limits.no_puzzle_site_per_hour,
            COUNT,
        ),
    ] {
        *count = table.integer(key, range).unwrap_or(*count);
    }
    for (key, work) in [
        ("base_work", &mut limits.base_work),
        ("busy_work", &mut limits.busy_work),
        ("max_work", &mut limits.max_work),
        ("surge_work", &mut limits.surge_work),
        ("no_puzzle_work", &mut limits.no_puzzle_work),
    ] {
        *work = table.seconds(key, WORK).unwrap_or(*work);
    }
    for (key, wait) in [
        ("no_puzzle_wait", &mut limits.no_puzzle_wait),
        ("no_puzzle_max_wait", &mut limits.no_puzzle_max_wait),
    ] {
        *wait = table.whole_seconds(key, WAIT).unwrap_or(*wait);
    }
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

/// Visitors reach a service on loopback only through a proxy on the same machine, so that proxy is
/// trusted by default. The library ignores `listen`, and cannot tell who reaches the application.
pub fn read_proxies(top: &mut Reader, listen: SocketAddr) -> Proxies {
    let is_on_loopback = top.report.source.is_process && listen.ip().to_canonical().is_loopback();
    let trusted = read_ranges(top, "trusted_proxies");
    Proxies {
        trusted: trusted
            .or(is_on_loopback.then(Ranges::loopback))
            .unwrap_or_default(),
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
