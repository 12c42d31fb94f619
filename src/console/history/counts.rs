//! The counts that are kept for a site, a method, an action or a network.

use serde::{Deserialize, Serialize};

use super::merge::{Merge, merge_fields};

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Counts {
    /// Visits: challenges that were not marked as following another.
    pub started: u64,
    pub challenges: u64,
    pub passed: u64,
    pub verified: u64,
    pub refused: u64,
    /// The refusals that were for a rate limit.
    pub limited: u64,
    /// Requests past the first limit that were offered work, which is no refusal.
    pub offered: u64,
    /// The challenges that were paid for with that work.
    pub paid: u64,
    /// Passes that a back end redeemed, but that were refused for their `email`.
    pub email_refused: u64,
    /// Requests that a gate let through.
    pub admitted: u64,
    /// Requests that came to a gate without a good pass, whether or not it is enforced.
    pub no_pass: u64,
}

merge_fields!(
    Counts: started, challenges, passed, verified, refused, limited, offered, paid, email_refused,
    admitted, no_pass
);

impl Counts {
    /// How many requests were counted.
    pub fn weight(&self) -> u64 {
        sum([self.asked(), self.passed, self.verified])
    }

    /// The requests that cost their sender nothing, which is all but passes and their verification.
    pub fn asked(&self) -> u64 {
        let at_gate = sum([self.admitted, self.no_pass]);
        sum([self.challenges, self.refused, self.offered, at_gate])
    }

    /// Visits that have not ended in a pass.
    pub fn unfinished(&self) -> u64 {
        self.started.saturating_sub(self.passed)
    }
}

fn sum(counts: impl IntoIterator<Item = u64>) -> u64 {
    counts.into_iter().fold(0, u64::saturating_add)
}
