//! Pages whose hostname is not their site's.

use super::check::{Check, Level, MAX_CHECKS, times};
use crate::config::Config;
use crate::console::history::{Event, Figures};
use crate::policy::site::{Hostname, OPAQUE, Site};

pub fn refused(config: &Config, day: &Figures, events: &[Event]) -> Vec<Check> {
    let rows = day.refused_origins.rows();
    let refused = Vec::from_iter(rows.iter().filter_map(|row| {
        let (site, hostname) = row.key;
        let site = config.sites.by_id(*site)?;
        (!site.allows(hostname)).then_some((site, hostname, row.counts.refused))
    }));
    let checks = refused.iter().take(MAX_CHECKS).map(|&(site, hostname, count)| {
        let problem = format!(
            "Pages on {hostname} were refused {} in the last day, because that is not among the site's hostnames.",
            times(count)
        );
        let advice = match site.record {
            Some(_) if hostname != OPAQUE => "add it in the site's field Hostnames".into(),
            _ => site.hint_for(hostname).unwrap_or("add it to the site's hostnames and reload".into()),
        };
        let fix = format!("If the page is yours: {advice}. If not, somebody else is using your site key, and is rightly refused.");
        // Anybody can send any name, so only a plain one is offered for adding.
        let is_plain = |name: &Hostname| matches!(name, Hostname::Exact(_)) && hostname != OPAQUE;
        let added = Hostname::parse(hostname).ok().filter(is_plain).map(|name| name.to_string());
        let is_alone = refused.iter().filter(|other| other.0.id == site.id).count() == 1;
        let lines = added.as_ref().filter(|_| site.record.is_none()).map(|added| lines(site, added, is_alone));
        let latest = events.iter().find(|event| event.site == Some(site.id) && event.hostname.as_ref() == Some(hostname));
        let check = Check::new("refused-origin", Level::Warning, problem, fix).on(Some(site));
        check.with_lines(lines).adding(added).in_field(site, "hostnames").seen(latest.map(|event| event.time))
    });
    checks.collect()
}

/// Of two whole lists, the one pasted second would undo the first. One list with both names would let in a
/// stranger's page along with the operator's own.
fn lines(site: &Site, added: &str, is_alone: bool) -> String {
    if !is_alone {
        return format!(
            "# First in the list hostnames of the [[site]] {}:\n{added:?},",
            site.key
        );
    }
    let names = site.hostnames.iter().map(ToString::to_string);
    format!(
        "hostnames = {:?}",
        Vec::from_iter(names.chain([added.into()]))
    )
}
