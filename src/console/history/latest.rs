//! When each step last worked, so that a check can tell what has failed since.

use serde::{Deserialize, Serialize};

use super::merge::Merge;
use crate::clock::Millis;

/// The times of this many passes are kept.
pub const MAX_PASSES: usize = 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Latest {
    pub challenge: Option<Millis>,
    pub pass: Option<Millis>,
    /// The passes that a back end should verify, and not a gate. Oldest first.
    form_passes: Vec<Millis>,
    /// By a back end, and not by a gate.
    pub verified: Option<Millis>,
    /// When a gate last met a request without a pass.
    pub no_pass: Option<Millis>,
}

impl Latest {
    pub fn add_form_pass(&mut self, time: Millis) {
        let index = self.form_passes.partition_point(|&earlier| earlier <= time);
        self.form_passes.insert(index, time);
        if self.form_passes.len() > MAX_PASSES {
            self.form_passes.remove(0);
        }
    }

    /// At most [`MAX_PASSES`].
    pub fn passes_since_verified(&self) -> u64 {
        let passes = self.form_passes.iter();
        passes.filter(|&&time| Some(time) > self.verified).count() as u64
    }
}

impl Merge for Latest {
    fn merge_from(&mut self, other: &Self) {
        self.challenge = self.challenge.max(other.challenge);
        self.pass = self.pass.max(other.pass);
        self.verified = self.verified.max(other.verified);
        self.no_pass = self.no_pass.max(other.no_pass);
        other
            .form_passes
            .iter()
            .for_each(|&time| self.add_form_pass(time));
    }
}
