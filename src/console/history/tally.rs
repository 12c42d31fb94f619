//! All that is counted for one site, or for all sites, in one period.

use std::borrow::Cow;
use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::counts::Counts;
use super::gate::GateFigures;
use super::histogram::Histogram;
use super::latest::Latest;
use super::merge::{Merge, merge_fields};
use super::top::Top;
use crate::policy::address::{Asn, Country, Location, Network};
use crate::policy::{Domain, Mailbox, PassMethod};
use crate::site_id::SiteId;

/// A word from the code, such as a step or a reason. Labels are stored as text, so that a release
/// can add one without a new format version.
pub type Label = Cow<'static, str>;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Tally {
    pub figures: Figures,
    pub locations: Locations,
    pub emails: Emails,
}

merge_fields!(Tally: figures, locations, emails);

/// Counts that name no network, and so may be kept for a week.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Figures {
    pub total: Counts,
    pub methods: BTreeMap<PassMethod, Counts>,
    pub actions: Top<String, 50>,
    /// Only in the tally of all sites.
    pub sites: Top<SiteId, 100>,
    /// By step and reason.
    pub refusals: BTreeMap<(Label, Label), u64>,
    /// By name and effect.
    pub rules: BTreeMap<(String, Label), u64>,
    pub refused_origins: Top<(SiteId, String), 10>,
    /// Answers to the first puzzle of a visit, and how many of them passed.
    pub first_tries: u64,
    pub first_tries_right: u64,
    pub solve_times: Histogram,
    pub gate: GateFigures,
    pub latest: Latest,
}

merge_fields!(
    Figures: total, methods, actions, sites, refusals, rules, refused_origins, first_tries,
    first_tries_right, solve_times, gate, latest
);

/// Where requests came from, which is kept for a day at most.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Locations {
    pub networks: Top<Network, 100>,
    pub asns: Top<Asn, 50>,
    pub countries: Top<Country, 50>,
    /// Only the requests that met a limit.
    pub crowds: Top<Crowd, 25>,
}

merge_fields!(Locations: networks, asns, countries, crowds);

/// A network that has reached a site's limits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Crowd {
    pub site: SiteId,
    pub network: Network,
    /// How many visitors the limits were for: one, unless the network had an allowance.
    pub people: u32,
}

/// What back ends sent as `email`, which is kept for a day at most.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Emails {
    pub mailboxes: Top<Mailbox, 20>,
    pub domains: Top<Domain, 20>,
}

merge_fields!(Emails: mailboxes, domains);

impl Tally {
    /// Shrinks the tally to the size at which it is stored.
    pub fn trim(&mut self) {
        self.figures.actions.trim();
        self.figures.sites.trim();
        self.figures.refused_origins.trim();
        self.locations.networks.trim();
        self.locations.asns.trim();
        self.locations.countries.trim();
        self.locations.crowds.trim();
        self.emails.mailboxes.trim();
        self.emails.domains.trim();
    }
}

impl Locations {
    pub fn add(&mut self, location: &Location, counts: &Counts) {
        self.networks.add(&location.network, counts);
        if let Some(asn) = &location.asn {
            self.asns.add(asn, counts);
        }
        if let Some(country) = &location.country {
            self.countries.add(country, counts);
        }
    }
}

impl Emails {
    pub fn add(&mut self, mailbox: &Mailbox, counts: &Counts) {
        self.mailboxes.add(mailbox, counts);
        if let Some(domain) = &mailbox.domain {
            self.domains.add(domain, counts);
        }
    }
}
