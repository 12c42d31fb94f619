//! Finds what the policy knows of a request: its site's limits, and the rules that match it.

use std::cell::LazyCell;
use std::collections::HashSet;
use std::net::IpAddr;

use super::address::{Client, Ranges};
use super::site::{Site, origin_hostname};
use super::{
    Effect, EmailAddress, Limits, Matches, Method, Reason, Refusal, Rule, Rules, RulesInForce,
    Visitor,
};

/// All that governs one site at one moment.
#[derive(Clone, Copy)]
pub struct Policy<'a> {
    pub site: &'a Site,
    pub limits: &'a Limits,
    pub config_rules: &'a Rules,
    pub console_rules: &'a RulesInForce,
}

/// A request, as [`decide`](super::decide) sees it.
pub struct Request<'a> {
    pub site: &'a Site,
    pub limits: &'a Limits,
    pub matches: Matches<'a>,
    /// What in its headers is unlike a browser's.
    pub suspicion: Option<Reason>,
    pub method: Method,
    /// False for the gate's plain form, whose visitor can do no work.
    pub has_script: bool,
}

impl<'a> Policy<'a> {
    /// The hostname of the visitor's page, which is empty if the request has no `Origin`.
    pub fn hostname_of(self, visitor: &Visitor) -> Result<String, Refusal> {
        let Some(origin) = visitor.origin() else {
            return Ok(String::new());
        };
        match origin_hostname(&origin).filter(|name| !name.is_empty()) {
            Some(name) if self.site.allows(&name) => Ok(name),
            hostname => Err(Refusal::OriginNotAllowed {
                hint: hostname.as_ref().and_then(|name| self.site.hint_for(name)),
                hostname,
            }),
        }
    }

    pub fn asking(self, visitor: &Visitor, method: Method) -> Request<'a> {
        let headers_hold = |rule: &Rule| {
            let mut patterns = rule.when.headers.iter();
            patterns.all(|(name, pattern)| pattern.is_match(&visitor.header(name)))
        };
        Request {
            site: self.site,
            limits: self.limits,
            matches: self.matching(visitor.address, headers_hold),
            suspicion: suspicion(visitor),
            has_script: true,
            method,
        }
    }

    /// Headers are judged once, when the challenge is asked for, so a rule about them matches an answer
    /// only if it is among `matched_at_issue`. Such a rule never blocks here, since after a reload its
    /// name may stand for other headers.
    pub fn answering(self, address: IpAddr, matched_at_issue: &[String]) -> Request<'a> {
        let headers_hold = |rule: &Rule| {
            rule.when.headers.is_empty()
                || (rule.effect != Effect::Block && matched_at_issue.contains(&rule.name))
        };
        Request {
            site: self.site,
            limits: self.limits,
            matches: self.matching(address, headers_hold),
            suspicion: None,
            has_script: true,
            method: Method::Puzzle,
        }
    }

    pub fn blocks_email(self, address: &EmailAddress) -> bool {
        let in_force = self
            .console_rules
            .rules
            .iter()
            .filter(|rule| self.is_in_force(rule));
        let mut targets = in_force.filter_map(|rule| rule.when.email.as_ref());
        let mut lists = self.site.deny_email_domains.iter();
        targets.any(|target| target.covers(address)) || lists.any(|(_, list)| list.covers(address))
    }

    fn is_in_force(self, rule: &Rule) -> bool {
        rule.until.is_none_or(|end| self.console_rules.now < end)
            && rule.when.site.is_none_or(|site| site == self.site.id)
    }

    fn matching(self, address: IpAddr, headers_hold: impl Fn(&Rule) -> bool) -> Matches<'a> {
        let location = LazyCell::new(|| self.config_rules.geoip.locate(address));
        let client = Client::from(address).range();
        let holds = |rule: &&Rule| {
            let when = &rule.when;
            let has_visitor = |ranges: &Ranges| match rule.effect {
                // Whoever has one IPv6 address can use its whole /64.
                Effect::Block | Effect::Allowance { .. } => ranges.overlaps(client),
                _ => ranges.contains(address),
            };
            let has_asn = |asns| {
                location
                    .asn
                    .is_some_and(|asn| HashSet::contains(asns, &asn))
            };
            let has_country = |codes| {
                location
                    .country
                    .is_some_and(|code| HashSet::contains(codes, &code))
            };
            self.is_in_force(rule)
                && when.email.is_none()
                && when.ranges.iter().all(has_visitor)
                && when.lists.iter().all(|lists| lists.iter().any(has_visitor))
                && !when.except.contains(address)
                && when.asns.iter().all(has_asn)
                && when.countries.iter().all(has_country)
                && headers_hold(rule)
        };
        let rules = [&*self.limits.deny]
            .into_iter()
            .chain(&*self.console_rules.rules)
            .chain(self.config_rules.of_site(self.site.id));
        Matches(rules.filter(holds).collect())
    }
}

fn suspicion(visitor: &Visitor) -> Option<Reason> {
    match visitor.header("user-agent").to_ascii_lowercase() {
        _ if visitor.origin().is_none() => Some(Reason::NoOrigin),
        agent if agent.is_empty() => Some(Reason::NoUserAgent),
        agent if agent.contains("headless") => Some(Reason::Headless),
        _ => None,
    }
}
