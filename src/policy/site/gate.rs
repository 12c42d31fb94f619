//! The settings of a site's `[site.gate]`.

use std::time::Duration;

use super::paths::Paths;

/// docs/reference/gate.md explains each key.
#[derive(Clone)]
pub struct GateSettings {
    pub paths: Paths,
    /// What one pass is good for.
    pub requests: u32,
    pub lifetime: Duration,
    /// So many requests of the whole site need no pass.
    pub free_per_minute: u32,
    /// The passes of the whole site that are earned without JavaScript.
    pub no_script_per_hour: u32,
    /// Each client's requests to open paths.
    pub open_per_minute: u32,
    /// If false, everybody is admitted, and refusals are only counted.
    pub enforce: bool,
    /// Where a visitor who cannot get in finds help.
    pub help_url: Option<String>,
}

impl Default for GateSettings {
    fn default() -> Self {
        Self {
            paths: Paths::default(),
            requests: 2000,
            lifetime: Duration::from_secs(7 * 86_400),
            free_per_minute: 0,
            no_script_per_hour: 60,
            open_per_minute: 600,
            enforce: true,
            help_url: None,
        }
    }
}
