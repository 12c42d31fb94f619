//! The few figures of a day that are kept for 90 days. Days are in UTC, and numbered from the Unix epoch.

use serde::{Deserialize, Serialize};

use super::counts::Counts;
use super::merge::{Merge, merge_fields};
use super::tally::Figures;
use super::top::Top;
use crate::site_id::SiteId;

pub const KEPT_DAYS: u64 = 90;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Day {
    pub total: Counts,
    pub actions: Top<String, 10>,
    /// Only in the day of all sites.
    pub sites: Top<SiteId, 100>,
}

merge_fields!(Day: total, actions, sites);

impl Day {
    pub fn add(&mut self, figures: &Figures) {
        self.total.merge_from(&figures.total);
        self.actions.add_table(&figures.actions);
        self.sites.add_table(&figures.sites);
    }

    /// Shrinks the day to the size at which it is stored.
    pub fn trim(&mut self) {
        self.actions.trim();
        self.sites.trim();
    }
}
