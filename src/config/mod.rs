//! The configuration: gathered from flags, environment and file, and checked once.

mod demo;
mod hostname;
mod keys;
mod limits;
mod reader;
mod report;
mod site;
mod source;
mod startup;
pub mod store;
pub mod test_keys;
#[cfg(test)]
mod tests;
mod tls;

use std::fmt;
use std::sync::Arc;

use crate::digest::SiteId;
use crate::guard::{Limits, Proxies, Ranges};
pub use hostname::{Hostname, origin_hostname};
pub use keys::{Secret, new_sitekey};
use reader::Reader;
use report::Report;
pub use site::Site;
pub use source::Source;
pub use startup::{LogFormat, Startup};

const DAY: u32 = 86_400;
const TEST_KEYS_WARNING: &str = "TEST KEYS ARE ON: a back end that uses a test secret lets everybody in. Never set test_keys in production";

pub struct Config {
    pub startup: Startup,
    /// Seconds, as is the next.
    pub challenge_ttl: u32,
    pub verification_ttl: u32,
    pub proxies: Proxies,
    pub limits: Limits,
    pub test_keys: bool,
    /// Never empty. A request that names no site means the first.
    pub sites: Vec<Arc<Site>>,
    /// A site for each kind, pack and level, where the demo is on.
    pub demo_sites: Vec<Arc<Site>>,
    /// No site was configured, so the only one is made up, for localhost.
    pub is_trial: bool,
    pub warnings: Vec<String>,
}

/// Every problem of a config, each with its key and its fix.
#[derive(Debug)]
pub struct Problems(pub Vec<String>);

impl fmt::Display for Problems {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.0.as_slice() {
            [only] => f.write_str(only),
            all => write!(
                f,
                "the config has {} problems:\n  - {}",
                all.len(),
                all.join("\n  - ")
            ),
        }
    }
}

impl std::error::Error for Problems {}

impl From<String> for Problems {
    fn from(problem: String) -> Self {
        Self(vec![problem])
    }
}

impl Config {
    pub fn load(source: &Source) -> Result<Self, Problems> {
        let report = Report::new(source);
        let mut top = Reader::top(source.table()?, &report);
        let (sites, is_trial) = site::read_all(&mut top);
        let startup = Startup::read(&mut top, is_trial);
        let mut config = Self {
            challenge_ttl: top.whole("challenge_ttl", 1..=DAY).unwrap_or(300),
            verification_ttl: top.whole("verification_ttl", 1..=DAY).unwrap_or(900),
            proxies: Proxies {
                trusted: top
                    .list("trusted_proxies", Ranges::parse)
                    .into_iter()
                    .flatten()
                    .collect(),
                header: top
                    .text("client_ip_header", header_name)
                    .unwrap_or_else(|| "x-forwarded-for".into()),
            },
            limits: limits::read(top.table("limits")),
            test_keys: top.flag("test_keys").unwrap_or(false),
            demo_sites: match sites.first() {
                Some(first) if startup.demo => demo::sites(first),
                _ => Vec::new(),
            },
            startup,
            sites,
            is_trial,
            warnings: Vec::new(),
        };
        top.finish();
        config.warnings = report.finish()?;
        if config.test_keys {
            config.warnings.push(TEST_KEYS_WARNING.into());
        }
        Ok(config)
    }

    /// Reads this one key, so that a mistake elsewhere in a file does not fail a health check.
    pub fn listen_address(source: &Source) -> Result<std::net::SocketAddr, Problems> {
        let report = Report::new(source);
        let address = startup::listen(&mut Reader::top(source.table()?, &report));
        report.finish().map(|_| address)
    }

    pub fn log_warnings(&self) {
        for warning in &self.warnings {
            match warning.as_str() {
                // No log level hides this one.
                TEST_KEYS_WARNING => tracing::error!("{warning}"),
                _ => tracing::warn!("{warning}"),
            }
        }
        if self.is_trial {
            tracing::warn!(
                "no site is configured, so this is a trial: one site for localhost, with a random secret. `sudoku-captcha new-site HOSTNAME` makes a real one"
            );
        }
    }

    pub fn site_by_key(&self, key: &str) -> Option<&Arc<Site>> {
        self.all_sites().find(|site| site.key == key)
    }

    pub fn site_by_id(&self, id: SiteId) -> Option<&Arc<Site>> {
        self.all_sites().find(|site| site.id == id)
    }

    pub fn site_by_secret(&self, secret: &Secret) -> Option<&Arc<Site>> {
        self.all_sites().find(|site| site.secrets.contains(secret))
    }

    fn all_sites(&self) -> impl Iterator<Item = &Arc<Site>> {
        self.sites.iter().chain(&self.demo_sites)
    }
}

fn header_name(text: &str) -> Result<String, String> {
    let is_name = !text.is_empty()
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte));
    let name = is_name.then(|| text.to_ascii_lowercase());
    name.ok_or_else(|| {
        format!("{text:?} is not a header's name; write one such as \"X-Forwarded-For\"")
    })
}
