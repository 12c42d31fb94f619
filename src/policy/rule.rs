//! A rule: whom it matches, what they get, where it comes from and when it ends.

use std::collections::HashSet;

use super::address::{Asn, Country, Ranges};
use super::{EmailTarget, Pattern};
use crate::clock::Millis;
use crate::render::Distortion;
use crate::site_id::SiteId;

pub struct Rule {
    pub name: String,
    pub origin: RuleOrigin,
    /// `None` for a rule that does not end.
    pub until: Option<Millis>,
    pub when: Conditions,
    pub effect: Effect,
    /// Seconds.
    pub min_work: Option<f64>,
    pub distortion: Option<Distortion>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RuleOrigin {
    /// The key `deny` of `[limits]`.
    Deny,
    Console,
    /// A `[[rule]]` or a `[[site.rule]]`.
    Config,
}

/// All that are set must hold, so the default matches everybody.
#[derive(Default)]
pub struct Conditions {
    pub site: Option<SiteId>,
    pub lists: Option<Vec<Ranges>>,
    pub ranges: Option<Ranges>,
    /// The addresses that the rule never matches.
    pub except: Ranges,
    pub asns: Option<HashSet<Asn>>,
    pub countries: Option<HashSet<Country>>,
    /// Each name is in lower case.
    pub headers: Vec<(String, Pattern)>,
    /// A rule with this is applied when an id is verified, and matches no visitor.
    pub email: Option<EmailTarget>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Silent,
    Puzzle,
    Block,
    /// Only reports the match.
    Flag,
    /// A gate asks for no pass. To a form, this is the same as `Flag`.
    Admit,
    /// Nobody skips the puzzle, and the work rises. The deciding rule still applies.
    UnderAttack,
    /// Limits and heat are those of so many visitors. The deciding rule still applies.
    Allowance {
        people: u32,
    },
}

impl Rule {
    /// A rule with no end, which leaves the work and the picture as they are.
    pub fn new(name: String, origin: RuleOrigin, when: Conditions, effect: Effect) -> Self {
        Self {
            name,
            origin,
            until: None,
            when,
            effect,
            min_work: None,
            distortion: None,
        }
    }

    /// The keys `deny` and `allow` of `[limits]`.
    pub fn deny(ranges: Ranges, allowed: Ranges) -> Self {
        let when = Conditions {
            ranges: Some(ranges),
            except: allowed,
            ..Conditions::default()
        };
        Self::new("deny".into(), RuleOrigin::Deny, when, Effect::Block)
    }

    /// Whether a match makes the later rules irrelevant.
    pub fn decides(&self) -> bool {
        !matches!(
            self.effect,
            Effect::Flag | Effect::Admit | Effect::UnderAttack | Effect::Allowance { .. }
        )
    }
}

impl Effect {
    /// The values of `then`.
    pub const IN_CONFIG: [Self; 5] = [
        Self::Silent,
        Self::Puzzle,
        Self::Block,
        Self::Flag,
        Self::Admit,
    ];

    pub fn name(self) -> &'static str {
        match self {
            Self::Silent => "silent",
            Self::Puzzle => "puzzle",
            Self::Block => "block",
            Self::Flag => "flag",
            Self::Admit => "admit",
            Self::UnderAttack => "under-attack",
            Self::Allowance { .. } => "allowance",
        }
    }
}
