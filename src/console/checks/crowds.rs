//! Networks in which many people meet the limits of one.

use super::check::{Check, Level, MAX_CHECKS, times};
use crate::config::Config;
use crate::console::history::{Counts, Crowd, Event, History, Locations, Scope, Window};
use crate::policy::address::Target;
use crate::policy::{Action, RuleRecord};
use crate::store::Result;

/// Fewer passes than this are no crowd.
const MIN_PASSES: u64 = 3;
/// People pass at least one in this many of their challenges.
const CHALLENGES_PER_PASS: u64 = 4;
/// Fewer unpaid offers than this may be visitors who are still working.
const MIN_UNPAID: u64 = 10;

/// `hour` holds the last hour's counts, of one site or of all.
pub async fn find(
    config: &Config,
    history: &History,
    rules: &[RuleRecord],
    hour: &Locations,
    events: &[Event],
) -> Result<Vec<Check>> {
    let mut rows = hour.crowds.rows();
    rows.retain(|row| {
        hour.networks.get(&row.key.network).passed >= MIN_PASSES
            && !rules.iter().any(|rule| settles(rule, row.key))
    });
    let (mut checks, mut reported) = (Vec::new(), Vec::new());
    // Each row costs a read of its site's hour, so only the heaviest are looked at.
    for row in rows.iter().take(2 * MAX_CHECKS) {
        let Crowd { site, network, .. } = *row.key;
        let site = config.sites.by_id(site);
        let Some(site) = site.filter(|site| !reported.contains(&(site.id, network))) else {
            continue;
        };
        let own = history.summary(Scope::Site(site.id), Window::Hour).await?;
        let counts = own.tally.locations.networks.get(&network);
        if has_people(&counts) && checks.len() < MAX_CHECKS {
            reported.push((site.id, network));
            let latest = events.iter().find(|event| {
                let is_there = event.location.is_some_and(|at| at.network == network);
                is_there && event.site == Some(site.id) && event.reason == "rate-limited"
            });
            let check = describe(row.key, &row.counts, &counts).on(Some(site));
            checks.push(check.seen(latest.map(|event| event.time)));
        }
    }
    Ok(checks)
}

/// Whether the operator has since blocked the crowd, or allowed it more than it had.
fn settles(rule: &RuleRecord, crowd: &Crowd) -> bool {
    let network = crowd.network.range();
    let is_enough = match rule.action {
        Action::Block(Target::Range(range)) => range.contains(&network),
        // If this is for the wrong part of the network, the check returns when the allowance ends.
        Action::Allow {
            network: range,
            people,
        } => people > crowd.people && (range.contains(&network) || network.contains(&range)),
        _ => false,
    };
    is_enough && rule.site.is_none_or(|site| site == crowd.site)
}

/// A bot that only asks uses up its challenges, passes none and does no work. People beside such a bot
/// show by the work that they do.
fn has_people(counts: &Counts) -> bool {
    let passes_often = counts.passed >= counts.challenges / CHALLENGES_PER_PASS;
    counts.passed >= MIN_PASSES && (passes_often || counts.paid >= MIN_PASSES)
}

/// `at_limit` is the part of `all` that met the limits of `crowd.people`.
fn describe(crowd: &Crowd, at_limit: &Counts, all: &Counts) -> Check {
    // An offer is a refusal to a client that cannot pay. Where others pay, the unpaid ones are a bot's.
    let cannot_pay = at_limit.paid == 0 && at_limit.offered >= MIN_UNPAID;
    let (level, fate, count) = if cannot_pay {
        (Level::Error, "refused", at_limit.limited + at_limit.offered)
    } else if at_limit.limited > 0 {
        (Level::Error, "refused", at_limit.limited)
    } else {
        let offers = at_limit.offered.max(at_limit.paid);
        (Level::Warning, "asked for extra work", offers)
    };
    let cause = match cannot_pay {
        true => {
            " It was offered extra work instead and did none, as with an old widget or a script."
        }
        false => "",
    };
    let despite = match crowd.people {
        0 | 1 => String::new(),
        people => format!(", although it was allowed {people} people"),
    };
    let problem = format!(
        "A crowd in {} reached the limits, and was {fate} {} in the last hour{despite}.",
        crowd.network,
        times(count)
    );
    // A request that was repeated with its work is one request.
    let requests = all.challenges + all.limited + all.offered.saturating_sub(all.paid);
    let fix = format!(
        "It passed {} in {requests} requests.{cause} If people share an address there, as at a school or an event, allow more. A bot that solves the puzzles looks the same, so block it if you expect no crowd.",
        times(all.passed)
    );
    Check::new("crowd", level, problem, fix).about(crowd.network)
}
