//! A failed check, as the API gives it.

use serde::Serialize;

use crate::clock::{Millis, rfc3339};
use crate::policy::address::Network;
use crate::policy::site::Site;

/// The most checks of one kind that are reported, since each of thousands of sites may have one.
pub const MAX_CHECKS: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Level {
    Error,
    Warning,
}

#[derive(Serialize)]
pub struct Check {
    pub check: &'static str,
    pub level: Level,
    pub site: Option<String>,
    problem: String,
    fix: String,
    /// To paste into the config.
    lines: Option<String>,
    /// A network that the operator may want to allow more, or to block.
    network: Option<String>,
    /// A hostname that the site may want to add.
    hostname: Option<String>,
    /// What to edit, for a site that was made in the console.
    field: Option<&'static str>,
    /// `None` for a fault that traffic does not show.
    last_seen: Option<String>,
}

impl Check {
    pub fn new(
        check: &'static str,
        level: Level,
        problem: impl Into<String>,
        fix: impl Into<String>,
    ) -> Self {
        Self {
            check,
            level,
            site: None,
            problem: problem.into(),
            fix: fix.into(),
            lines: None,
            network: None,
            hostname: None,
            field: None,
            last_seen: None,
        }
    }

    pub fn on(self, site: Option<&Site>) -> Self {
        let site = site.map(|site| site.key.clone());
        Self { site, ..self }
    }

    pub fn about(self, network: Network) -> Self {
        let network = Some(network.to_string());
        Self { network, ..self }
    }

    pub fn seen(self, time: Option<Millis>) -> Self {
        let last_seen = time.map(rfc3339);
        Self { last_seen, ..self }
    }

    pub fn adding(self, hostname: Option<String>) -> Self {
        Self { hostname, ..self }
    }

    pub fn in_field(self, site: &Site, field: &'static str) -> Self {
        let field = site.record.is_some().then_some(field);
        Self { field, ..self }
    }

    pub fn with_lines(self, lines: Option<String>) -> Self {
        Self { lines, ..self }
    }
}

pub fn times(count: u64) -> String {
    match count {
        1 => "once".into(),
        _ => format!("{count} times"),
    }
}
