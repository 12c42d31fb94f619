//! What is counted at a gate. Every key is from a fixed list, so none holds a URL, and none can grow.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::counts::Counts;
use super::merge::{Merge, merge_fields};
use crate::telemetry::{Admitted, ClientKind, GateEvent, RequestKind, TurnedAway};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct GateFigures {
    pub admitted: BTreeMap<Admitted, u64>,
    pub turned_away: BTreeMap<TurnedAway, u64>,
    /// The part of `turned_away` that `enforce = false` let in after all.
    pub not_enforced: u64,
    /// The requests that an open path or a rule would have admitted.
    pub clients: BTreeMap<(ClientKind, RequestKind), u64>,
    pub passes: u64,
    pub passes_without_script: u64,
    pub passes_ran_out: u64,
}

merge_fields!(
    GateFigures: admitted, turned_away, not_enforced, clients, passes, passes_without_script,
    passes_ran_out
);

impl GateFigures {
    /// Returns what the event adds to its site's total. A block or a fault adds nothing there, since it
    /// is also counted as a refusal.
    pub fn add(&mut self, event: GateEvent) -> Counts {
        let mut counts = Counts::default();
        match event {
            GateEvent::Admitted(why) => {
                *self.admitted.entry(why).or_default() += 1;
                counts.admitted = 1;
            }
            GateEvent::TurnedAway {
                why,
                client,
                request,
                is_enforced,
            } => {
                use TurnedAway::{NoPass, OpenLimit, RanOut, UnderAttack};
                *self.turned_away.entry(why).or_default() += 1;
                self.not_enforced += u64::from(!is_enforced);
                if let NoPass | RanOut | UnderAttack = why {
                    *self.clients.entry((client, request)).or_default() += 1;
                }
                counts.no_pass = matches!(why, NoPass | RanOut | UnderAttack | OpenLimit).into();
            }
            GateEvent::PassRanOut => self.passes_ran_out += 1,
            GateEvent::PassGiven { has_script, .. } => {
                self.passes += 1;
                self.passes_without_script += u64::from(!has_script);
            }
        }
        counts
    }
}
