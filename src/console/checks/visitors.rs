//! Faults that keep a site's visitors from passing.

use super::check::{Check, Level, times};
use super::traffic::{Failures, MIN_FAILURES, Traffic};
use crate::config::Config;
use crate::console::history::{Event, Tally};
use crate::console::reasons;
use crate::policy::site::Site;

/// So many networks that ask and never pass are more than a stray bot.
const MIN_NETWORKS: u64 = 5;

/// Such a refusal is counted for no site or for another, so only the page's hostname shows whose it is. The
/// words give no count, since a site's token may list any hostname.
pub fn wrong_sitekey(site: &Site, own: &Traffic, all: &Traffic) -> Option<Check> {
    let day = &own.day.figures;
    let failures = all.failures(day.latest.challenge, |event| {
        let is_own_page = event
            .hostname
            .as_ref()
            .is_some_and(|name| site.allows(name));
        event.step == "challenge" && event.site != Some(site.id) && is_own_page
    });
    let hostname = failures.typical()?.hostname.as_ref()?;
    let level = if day.total.challenges == 0 || failures.are_an_outage(day.total.challenges) {
        Level::Error
    } else if failures.count() >= MIN_FAILURES {
        Level::Warning
    } else {
        return None;
    };
    let problem = format!(
        "Pages on {hostname} ask with a wrong site key or none, and nobody has had a challenge of this site since."
    );
    let fix = format!(
        "Put this site's key in the page: data-sitekey=\"{}\".",
        site.key
    );
    Some(Check::new("wrong-sitekey", level, problem, fix).seen(failures.last_seen()))
}

/// Wrong site keys from pages whose hostname no site has.
pub fn of_no_site(config: &Config, all: &Traffic) -> Option<Check> {
    let day = &all.day.figures;
    let failures = all.failures(day.latest.challenge, |event| {
        event.step == "challenge" && event.reason == "unknown-sitekey"
    });
    let hostname = failures.typical()?.hostname.as_ref();
    if hostname.is_some_and(|name| {
        config
            .sites
            .distinct()
            .any(|site| !site.is_test() && site.allows(name))
    }) {
        return None;
    }
    let level = match day.total.challenges {
        challenges if failures.are_an_outage(challenges) => Level::Error,
        0 if hostname.is_some() || failures.count() >= MIN_FAILURES => Level::Error,
        0 => Level::Warning,
        _ => return None,
    };
    let problem = format!(
        "{} asked {} with a site key that no site has, and nobody has had a challenge since.",
        hostname.map_or("A client".into(), |name| format!("A page on {name}")),
        times(failures.count())
    );
    let fix = "Put a site's key in the page's data-sitekey, in place of any placeholder, and add the page's hostname to that site.";
    Some(Check::new("wrong-sitekey", level, problem, fix).seen(failures.last_seen()))
}

pub fn no_challenges(own: &Traffic) -> Option<Check> {
    let day = &own.day.figures;
    let failures = own.failures(day.latest.challenge, |event| event.step == "challenge");
    let level = match &*failures.typical()?.reason {
        // The check `refused-origin` is already a warning.
        "origin-not-allowed" if !failures.are_an_outage(day.total.challenges) => return None,
        // A block that meets only bots does its job.
        "blocked" | "address-denied" => {
            level(&failures, day.total.challenges).map(|_| Level::Warning)?
        }
        _ => level(&failures, day.total.challenges)?,
    };
    describe("no-challenges", level, "Nobody gets a challenge", &failures)
}

pub fn no_passes(own: &Traffic) -> Option<Check> {
    let day = &own.day.figures;
    // An answer without a live challenge is a stray, unless challenges are being issued.
    let is_answer = |event: &Event| event.step == "answer" && day.total.challenges > 0;
    let failures = own.failures(day.latest.pass, is_answer);
    if let Some(level) = level(&failures, day.total.passed) {
        return describe("no-passes", level, "Nobody passes", &failures);
    }
    let earlier_visits = day
        .total
        .started
        .saturating_sub(own.hour.figures.total.started);
    let visits_per_pass = earlier_visits
        .checked_div(day.total.passed)
        .unwrap_or(0)
        .max(1);
    let is_stuck = |tally: &Tally| {
        let rows = tally.locations.networks.rows();
        let networks = rows.iter().filter(|row| row.counts.challenges > 0).count() as u64;
        tally.figures.total.passed == 0 && networks >= MIN_NETWORKS * visits_per_pass.min(10)
    };
    let windows = [(&own.day, "day"), (&own.hour, "hour")];
    let (tally, window) = windows.into_iter().find(|(tally, _)| is_stuck(tally))?;
    let problem = format!(
        "{} challenges were issued in the last {window}, and nobody passed.",
        tally.figures.total.challenges
    );
    let fix = "Try the form yourself, and look for errors in the browser's developer tools. The page must be able to reach /answer. If the form works, those were bots, and your pass clears this check.";
    Some(Check::new("no-passes", Level::Warning, problem, fix).seen(day.latest.challenge))
}

/// A single network counts only on a site where the step has not worked all day.
fn level(failures: &Failures, successes: u64) -> Option<Level> {
    if failures.are_an_outage(successes) {
        Some(Level::Error)
    } else {
        (successes == 0 && failures.count() >= MIN_FAILURES).then_some(Level::Warning)
    }
}

fn describe(
    check: &'static str,
    level: Level,
    outcome: &str,
    failures: &Failures,
) -> Option<Check> {
    let event = failures.typical()?;
    let detail = event.detail.as_ref().map(|detail| format!(" ({detail})"));
    let problem = format!(
        "{outcome}: the last {} requests were all refused, most as {}{}. {}",
        failures.count(),
        event.reason,
        detail.unwrap_or_default(),
        reasons::meaning(&event.step, &event.reason)
    );
    let fix = reasons::advice(&event.step, &event.reason);
    Some(Check::new(check, level, problem, fix).seen(failures.last_seen()))
}
