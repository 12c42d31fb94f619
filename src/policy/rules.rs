//! The operator's rules: whom they match, and which of them decides.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashMap, HashSet};
use std::net::IpAddr;

use super::address::{Asn, Country, GeoIp, Ranges};
use super::{Pattern, Visitor};
use crate::render::Distortion;
use crate::site_id::SiteId;

/// What a rule does to the visitors that it matches.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Silent,
    Puzzle,
    Block,
    /// Only reports.
    Flag,
}

impl Effect {
    pub const ALL: [Self; 4] = [Self::Silent, Self::Puzzle, Self::Block, Self::Flag];

    pub fn name(self) -> &'static str {
        match self {
            Self::Silent => "silent",
            Self::Puzzle => "puzzle",
            Self::Block => "block",
            Self::Flag => "flag",
        }
    }
}

/// All of its conditions must hold. One that is `None` was not set.
pub struct Rule {
    pub name: String,
    pub lists: Option<Vec<Ranges>>,
    pub ranges: Option<Ranges>,
    pub asns: Option<HashSet<Asn>>,
    pub countries: Option<HashSet<Country>>,
    /// Each name is in lower case.
    pub headers: Vec<(String, Pattern)>,
    pub effect: Effect,
    /// Seconds.
    pub min_work: Option<f64>,
    pub distortion: Option<Distortion>,
}

#[derive(Default)]
pub struct Rules {
    pub geoip: GeoIp,
    pub lists: BTreeMap<String, Ranges>,
    pub by_site: HashMap<SiteId, Vec<Rule>>,
    /// They apply to every site, after its own.
    pub shared: Vec<Rule>,
}

impl Rules {
    pub fn of_site(&self, site: SiteId) -> impl Iterator<Item = &Rule> {
        self.by_site
            .get(&site)
            .into_iter()
            .flatten()
            .chain(&self.shared)
    }

    /// A puzzle rule on a header, and a stricter rule after it. Sending that header avoids the second.
    pub fn loophole(&self, site: SiteId) -> Option<(&Rule, &Rule)> {
        let deciding = || {
            self.of_site(site)
                .filter(|rule| rule.effect != Effect::Flag)
        };
        deciding().enumerate().find_map(|(index, first)| {
            if first.effect != Effect::Puzzle || first.headers.is_empty() {
                return None;
            }
            let stricter = deciding()
                .skip(index + 1)
                .find(|later| later.effect == Effect::Block || later.min_work > first.min_work)?;
            Some((first, stricter))
        })
    }

    pub fn matching(&self, site: SiteId, visitor: &Visitor) -> Matches<'_> {
        self.select(site, visitor.address, |rule| {
            let mut patterns = rule.headers.iter();
            patterns.all(|(name, pattern)| pattern.is_match(&visitor.header(name)))
        })
    }

    /// The rule by which this address may no longer answer a challenge. Headers are judged once, when the
    /// challenge is asked for, so a rule about them holds only if it is among `matched_at_issue`.
    /// Such a rule never blocks here, since after a reload its name may stand for other headers.
    pub fn blocking_answer(
        &self,
        site: SiteId,
        address: IpAddr,
        matched_at_issue: &[String],
    ) -> Option<&Rule> {
        let headers_hold = |rule: &Rule| {
            rule.headers.is_empty()
                || (rule.effect != Effect::Block && matched_at_issue.contains(&rule.name))
        };
        let deciding = self.select(site, address, headers_hold).deciding();
        deciding.filter(|rule| rule.effect == Effect::Block)
    }

    fn select(
        &self,
        site: SiteId,
        address: IpAddr,
        headers_hold: impl Fn(&Rule) -> bool,
    ) -> Matches<'_> {
        let asn = LazyCell::new(|| self.geoip.asn(address));
        let country = LazyCell::new(|| self.geoip.country(address));
        let has_address = |ranges: &Ranges| ranges.contains(address);
        let holds = |rule: &&Rule| {
            let Rule {
                lists,
                ranges,
                asns,
                countries,
                ..
            } = rule;
            lists.iter().all(|lists| lists.iter().any(has_address))
                && ranges.iter().all(has_address)
                && asns
                    .iter()
                    .all(|set| asn.is_some_and(|asn| set.contains(&asn)))
                && countries
                    .iter()
                    .all(|set| country.is_some_and(|code| set.contains(&code)))
                && headers_hold(rule)
        };
        Matches(self.of_site(site).filter(holds).collect())
    }
}

/// All the rules that match a visitor, in their order.
pub struct Matches<'a>(pub Vec<&'a Rule>);

impl<'a> Matches<'a> {
    pub fn deciding(&self) -> Option<&'a Rule> {
        self.0
            .iter()
            .copied()
            .find(|rule| rule.effect != Effect::Flag)
    }

    pub fn effect(&self) -> Option<Effect> {
        self.deciding().map(|rule| rule.effect)
    }

    pub fn names(&self) -> Vec<String> {
        self.0.iter().map(|rule| rule.name.clone()).collect()
    }
}
