//! An explanation as lines of text, for the command line and the console.

use std::net::IpAddr;

use super::Explanation;
use crate::policy::Route;
use crate::policy::cost::Requirement;
use crate::policy::site::Site;
use crate::service::{Blocker, Refusal};

impl Explanation<'_> {
    pub fn describe(&self, site: &Site, address: IpAddr) -> Vec<String> {
        let Explanation {
            asn,
            country,
            matches,
            outcome,
        } = self;
        let mut facts = vec![format!("address {address}")];
        facts.extend(asn.map(|asn| format!("network {asn}")));
        facts.extend(country.map(|country| format!("country {country}")));
        let mut lines = vec![facts.join(", ")];
        for &rule in &matches.0 {
            let decides = matches
                .deciding()
                .is_some_and(|first| first.name == rule.name);
            let role = if decides {
                "decides"
            } else {
                "is only reported"
            };
            lines.push(format!(
                "rule {} ({}) matches, and {role}",
                rule.name,
                rule.effect.name()
            ));
        }
        if matches.0.is_empty() {
            lines.push("no rule matches".into());
        }
        match outcome {
            Ok(offer) => {
                let (task, why) = (task(&offer.requirement, site), offer.reason.explanation());
                lines.push(format!("gets {task}, because {why}"));
                lines.extend(
                    offer
                        .no_puzzle
                        .iter()
                        .map(|other| format!("or else {}", self::task(other, site))),
                );
            }
            Err(refusal) => lines.push(format!("gets {}", refused(refusal))),
        }
        lines
    }

    pub fn describe_heat(&self) -> Option<String> {
        let pressure = self.outcome.as_ref().ok()?.pressure;
        let (own, network) = (pressure.heat, pressure.network_heat);
        Some(format!("heat {own:.1}, and {network:.1} for its network"))
    }
}

fn task(requirement: &Requirement, site: &Site) -> String {
    let work = match requirement.work {
        Some(work) => format!("{:.1} s of work", work.seconds()),
        None => "no work".into(),
    };
    let (kind, distortion) = (site.kind.name(), requirement.distortion.name());
    match requirement.route {
        Route::Puzzle => format!("the puzzle ({kind}, distortion {distortion}) with {work}"),
        Route::Work => format!(
            "the no-puzzle route with {work} and a wait of {} s",
            requirement.wait_seconds
        ),
        Route::Silent | Route::Remembered => format!("a silent challenge with {work}"),
    }
}

fn refused(refusal: &Refusal) -> String {
    match refusal {
        Refusal::Blocked(Blocker::Rule(_)) => "403 blocked, because a rule says so".into(),
        Refusal::Blocked(Blocker::Console) => {
            "403 blocked, because the console has a block for it".into()
        }
        Refusal::Denied => "429 rate-limited, because the address is in deny".into(),
        Refusal::RateLimited { seconds } => {
            format!("429 rate-limited for {seconds} s more, because it has asked too often")
        }
        Refusal::OriginNotAllowed { .. } => {
            "403 origin-not-allowed, because the Origin is not among the site's hostnames".into()
        }
        other => format!("refused: {}", other.reason()),
    }
}
