//! Faults that keep a site's visitors from passing.

use super::check::{Check, Level};
use super::traffic::{Failures, MIN_FAILURES, Traffic};
use crate::config::Config;
use crate::console::history::{Event, Tally};
use crate::console::reasons;
use crate::policy::site::Site;

/// So many networks that ask and never pass are more than a stray bot.
const MIN_NETWORKS: u64 = 5;

/// Such a refusal is counted for no site or for another, so only the page's hostname shows whose it is. A
/// site's token may list any hostname, so the words give no count, and no name that the site does not list.
pub fn wrong_sitekey(site: &Site, own: &Traffic, all: &Traffic) -> Option<Check> {
    let day = &own.day.figures;
    let failures = all.failures(day.latest.challenge, |event| {
        event.step == "challenge" && event.site != Some(site.id) && is_page_of(site, event)
    });
    let hostname = failures.typical()?.hostname.as_ref()?;
    let listed = site.hostnames.iter().find(|name| name.matches(hostname));
    let level = match own.week.total.challenges == 0 || failures.are_an_outage(day.total.challenges)
    {
        true => Level::Error,
        false => Level::Warning,
    };
    let problem = format!(
        "Pages on {} ask with a wrong site key or none, and nobody has had a challenge of this site since.",
        listed?
    );
    let fix = format!(
        "Put this site's key, {}, in the widget's attribute sitekey or data-sitekey.",
        site.key
    );
    Some(Check::new("wrong-sitekey", level, problem, fix).seen(failures.last_seen()))
}

/// Wrong site keys from pages whose hostname no site has. Such a page may be meant for any site that is
/// still unused. The check names no site, so that no site's token is shown it.
pub fn of_no_site(config: &Config, viewed: Option<&Site>, all: &Traffic) -> Option<Check> {
    let is_unused = |site: &Site| all.week.sites.get(&site.id).challenges == 0;
    if viewed.is_some_and(|site| !is_unused(site)) {
        return None;
    }
    let is_unknown = |event: &Event| event.step == "challenge" && event.reason == "unknown-sitekey";
    let is_unlisted = |event: &Event| !config.sites.all().any(|site| is_page_of(site, event));
    let day = &all.day.figures;
    let in_a_row = all.failures(day.latest.challenge, is_unknown);
    let of_pages = all.failures(None, |event| is_unknown(event) && event.hostname.is_some());
    let is_all_unused = all.week.total.challenges == 0;
    let (level, failures) = if in_a_row.are_an_outage(day.total.challenges) {
        (Level::Error, in_a_row)
    } else if is_all_unused && of_pages.count() > 0 {
        (Level::Error, of_pages)
    } else if is_all_unused {
        (Level::Warning, in_a_row)
    } else if config.sites.all().any(is_unused) {
        (Level::Warning, of_pages)
    } else {
        return None;
    };
    let event = failures.typical().filter(|event| is_unlisted(event))?;
    let problem = format!(
        "{} asked with a site key that no site has.",
        (event.hostname.as_ref()).map_or("A client".into(), |name| format!("A page on {name}")),
    );
    let fix = "If the page is yours, put a site's key in the widget's attribute sitekey or data-sitekey, in place of any placeholder, and add the page's hostname to that site.";
    Some(Check::new("wrong-sitekey", level, problem, fix).seen(failures.last_seen()))
}

fn is_page_of(site: &Site, event: &Event) -> bool {
    event
        .hostname
        .as_ref()
        .is_some_and(|name| site.allows(name))
}

pub fn no_challenges(own: &Traffic) -> Option<Check> {
    let day = &own.day.figures;
    let failures = own.failures(day.latest.challenge, |event| event.step == "challenge");
    let level = match &*failures.typical()?.reason {
        // The check `refused-origin` is already a warning.
        "origin-not-allowed" if !failures.are_an_outage(day.total.challenges) => return None,
        // A network that uses up its own limit is a bot, or has the check of a crowd.
        "rate-limited"
            if day.total.challenges > 0 && !failures.are_an_outage(day.total.challenges) =>
        {
            return None;
        }
        // A block that meets only bots does its job.
        "blocked" | "address-denied" => {
            level(own, &failures, day.total.challenges).map(|_| Level::Warning)?
        }
        _ => level(own, &failures, day.total.challenges)?,
    };
    describe("no-challenges", level, "Nobody gets a challenge", &failures)
}

pub fn no_passes(own: &Traffic) -> Option<Check> {
    let day = &own.day.figures;
    // An answer without a live challenge is a stray, unless challenges are being issued.
    let is_answer = |event: &Event| event.step == "answer" && day.total.challenges > 0;
    let failures = own.failures(day.latest.pass, is_answer);
    if let Some(level) = level(own, &failures, day.total.passed) {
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

/// A single network counts only on a site where the step has not worked all day, or that has no other visitor.
fn level(own: &Traffic, failures: &Failures, successes: u64) -> Option<Level> {
    if failures.are_an_outage(successes) {
        Some(Level::Error)
    } else {
        let is_telling = successes == 0 || own.has_one_visitor();
        (is_telling && failures.count() >= MIN_FAILURES).then_some(Level::Warning)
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
