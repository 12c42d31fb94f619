//! The config of a running service, which a reload replaces.

use std::sync::Arc;

use arc_swap::ArcSwap;

use super::load::Config;

/// Clones share one config.
#[derive(Clone)]
pub struct CurrentConfig(Arc<ArcSwap<Config>>);

impl CurrentConfig {
    pub fn new(config: Config) -> Self {
        Self(Arc::new(ArcSwap::from_pointee(config)))
    }

    /// A request takes the config once, and so finishes with the one that it began with.
    pub fn get(&self) -> Arc<Config> {
        self.0.load_full()
    }

    pub fn replace(&self, config: Config) {
        self.0.store(Arc::new(config));
    }
}
