//! The whole config, put together from its parts.

use std::collections::HashMap;
use std::net::SocketAddr;
use std::time::Duration;

use super::reader::Reader;
use super::report::{Problems, Report};
use super::source::Source;
use super::startup::Startup;
use super::warnings::{self, TEST_KEYS_WARNING};
use super::{console, limits, listen, rules, site};
use crate::policy::address::Proxies;
use crate::policy::site::{Site, Sites};
use crate::policy::{Limits, Policy, Rules, RulesInForce};
use crate::site_id::SiteId;

const DEFAULT_CHALLENGE_TTL: Duration = Duration::from_secs(300);
const DEFAULT_VERIFICATION_TTL: Duration = Duration::from_secs(900);

pub struct Config {
    pub startup: Startup,
    pub challenge_ttl: Duration,
    pub verification_ttl: Duration,
    pub proxies: Proxies,
    /// The table `[limits]`, which the demo's sites use. A `[site.limits]` overrides it key by key.
    limits: Limits,
    site_limits: HashMap<SiteId, Limits>,
    pub rules: Rules,
    pub sites: Sites,
    /// `None` keeps the console shut. A reload may change or remove the token.
    pub console_token: Option<console::Token>,
    /// No site was configured, so the only one is made up, for localhost.
    pub is_trial: bool,
    /// Why a secret or the console token is not used. These fail `check`, but the service starts, so
    /// that one bad value does not take every site down.
    pub refused: Vec<String>,
    /// Includes `refused`.
    pub warnings: Vec<String>,
}

impl Config {
    pub fn load(source: &Source) -> Result<Self, Problems> {
        Self::read(source, None)
    }

    /// Like `load`, but refuses what a failed download leaves behind.
    pub fn reload(source: &Source, running: &Self) -> Result<Self, Problems> {
        let config = Self::read(source, Some(running.startup.listen))?;
        let problems = rules::emptied_lists(&running.rules, &config.rules);
        if problems.is_empty() {
            Ok(config)
        } else {
            Err(Problems(problems))
        }
    }

    /// `bound` is where the service listens already, which a reload cannot change.
    fn read(source: &Source, bound: Option<SocketAddr>) -> Result<Self, Problems> {
        let report = Report::new(source);
        let mut top = Reader::top(source.table()?, &report);
        let limits = limits::read(top.table("limits"), Limits::default());
        let sources = rules::Sources::read(&mut top);
        rules::register_keys(&top, &sources);
        let shared = rules::read_all(&mut top, &sources, &[]);
        let (mut site_limits, mut by_site) = (HashMap::new(), HashMap::new());
        let (sites, is_trial) = site::read_all(&mut top, |block, site| {
            site_limits.insert(site.id, limits::read(block.table("limits"), limits.clone()));
            by_site.insert(site.id, rules::read_all(block, &sources, &shared));
        });
        let list_warnings = Vec::from_iter(sources.warnings());
        let console_token = console::read_token(&mut top, is_trial);
        let startup = Startup::read(&mut top, is_trial, console_token.is_some());
        let mut config = Self {
            challenge_ttl: top
                .duration("challenge_ttl", 1)
                .unwrap_or(DEFAULT_CHALLENGE_TTL),
            verification_ttl: top
                .duration("verification_ttl", 1)
                .unwrap_or(DEFAULT_VERIFICATION_TTL),
            proxies: limits::read_proxies(&mut top, bound.unwrap_or(startup.listen)),
            limits,
            site_limits,
            rules: Rules {
                geoip: sources.geoip,
                lists: sources.lists,
                by_site,
                shared,
            },
            sites: Sites::new(
                sites,
                startup.demo,
                top.boolean("test_keys").unwrap_or(false),
            ),
            console_token,
            startup,
            is_trial,
            refused: Vec::new(),
            warnings: Vec::new(),
        };
        config
            .console_token
            .take_if(|token| !console::is_private(&top, token, &config.sites));
        top.finish();
        (config.refused, config.warnings) = report.finish()?;
        config.warnings.splice(..0, config.refused.clone());
        config.warnings.extend(list_warnings);
        config
            .warnings
            .extend(warnings::of_sites(&config.sites, &config.rules));
        Ok(config)
    }

    pub fn limits_of(&self, site: &Site) -> &Limits {
        self.site_limits.get(&site.id).unwrap_or(&self.limits)
    }

    pub fn policy<'a>(&'a self, site: &'a Site, console_rules: &'a RulesInForce) -> Policy<'a> {
        Policy {
            site,
            limits: self.limits_of(site),
            config_rules: &self.rules,
            console_rules,
        }
    }

    /// Reads this one key, so that a mistake elsewhere in a file does not fail a health check.
    pub fn listen_address(source: &Source) -> Result<SocketAddr, Problems> {
        let report = Report::new(source);
        let address = listen::listen(&mut Reader::top(source.table()?, &report));
        report.finish().map(|_| address)
    }

    pub fn log_warnings(&self) {
        for warning in &self.warnings {
            // No log level hides an error.
            if warning == TEST_KEYS_WARNING || self.refused.contains(warning) {
                tracing::error!("{warning}");
            } else {
                tracing::warn!("{warning}");
            }
        }
        if self.is_trial {
            tracing::warn!(
                "no site is configured, so this is a trial: one site for localhost, with a random secret. `sudoku-captcha init HOSTNAME` writes a real config, and --config names it"
            );
        }
    }
}
