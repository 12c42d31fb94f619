//! Sets of rules: the config's, the console's, and those that match one visitor.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use super::address::{GeoIp, Ranges};
use super::{Effect, Rule, RuleOrigin};
use crate::clock::Millis;
use crate::site_id::SiteId;

/// The config's rules, and the files that they refer to.
#[derive(Default)]
pub struct Rules {
    pub geoip: GeoIp,
    pub lists: BTreeMap<String, Ranges>,
    pub by_site: HashMap<SiteId, Vec<Rule>>,
    /// These apply to every site, after its own.
    pub shared: Vec<Rule>,
}

impl Rules {
    pub fn of_site(&self, site: SiteId) -> impl Iterator<Item = &Rule> {
        let own = self.by_site.get(&site).into_iter().flatten();
        own.chain(&self.shared)
    }

    /// A puzzle rule on a header, and a stricter rule after it. Sending that header avoids the second.
    pub fn loophole(&self, site: SiteId) -> Option<(&Rule, &Rule)> {
        let deciding = || self.of_site(site).filter(|rule| rule.decides());
        deciding().enumerate().find_map(|(index, first)| {
            if first.effect != Effect::Puzzle || first.when.headers.is_empty() {
                return None;
            }
            let stricter = deciding()
                .skip(index + 1)
                .find(|later| later.effect == Effect::Block || later.min_work > first.min_work)?;
            Some((first, stricter))
        })
    }
}

/// The console's rules at one moment.
#[derive(Default)]
pub struct RulesInForce {
    pub rules: Arc<[Rule]>,
    /// By the clock that all replicas share, so that a rule ends on all of them together.
    pub now: Millis,
}

/// All the rules that match a visitor, in their order.
#[derive(Default)]
pub struct Matches<'a>(pub Vec<&'a Rule>);

impl<'a> Matches<'a> {
    pub fn deciding(&self) -> Option<&'a Rule> {
        self.0.iter().copied().find(|rule| rule.decides())
    }

    pub fn is_under_attack(&self) -> bool {
        self.0.iter().any(|rule| rule.effect == Effect::UnderAttack)
    }

    /// How many visitors the client stands for: one, unless it has an allowance.
    pub fn people(&self) -> u32 {
        let allowed = self.0.iter().filter_map(|rule| match rule.effect {
            Effect::Allowance { people } => Some(people),
            _ => None,
        });
        allowed.fold(1, u32::max)
    }

    /// When the last "under attack" ends, or zero if there is none.
    pub fn under_attack_until(&self) -> Millis {
        let attacks = self
            .0
            .iter()
            .filter(|rule| rule.effect == Effect::UnderAttack);
        attacks.filter_map(|rule| rule.until).max().unwrap_or(0)
    }

    pub fn admitting(&self) -> Option<&'a Rule> {
        self.0
            .iter()
            .copied()
            .find(|rule| rule.effect == Effect::Admit)
    }

    /// The rules that the operator named, which verdicts and metrics report.
    pub fn named(&self) -> impl Iterator<Item = &'a Rule> {
        let rules = self.0.iter().copied();
        rules.filter(|rule| rule.origin == RuleOrigin::Config)
    }
}
