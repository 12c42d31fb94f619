//! The five counts that are kept for a site, a method, an action or a network.

use serde::{Deserialize, Serialize};

use super::merge::{Merge, merge_fields};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Counts {
    /// Visits: challenges that were not marked as following another.
    pub started: u64,
    pub challenges: u64,
    pub passed: u64,
    pub verified: u64,
    pub refused: u64,
}

merge_fields!(Counts: started, challenges, passed, verified, refused);

impl Counts {
    /// How many requests were counted.
    pub fn weight(&self) -> u64 {
        let requests = [self.challenges, self.passed, self.verified, self.refused];
        requests.into_iter().fold(0, u64::saturating_add)
    }

    /// Visits that have not ended in a pass.
    pub fn unfinished(&self) -> u64 {
        self.started.saturating_sub(self.passed)
    }
}
