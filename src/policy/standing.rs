//! What the store knows of a visitor.

use super::{Limit, Offer, PassMethod, Pressure, Refusal};
use crate::clock::{Millis, SECOND};

/// The default is a newcomer on a quiet day.
#[derive(Clone, Copy, Default)]
pub struct Standing {
    pub pressure: Pressure,
    /// For the rate limit on all challenges.
    pub waits: Waits,
    /// For the no-puzzle route's own rate limit.
    pub no_puzzle_waits: Waits,
    /// Whether the visitor has a receipt that is good in their network.
    pub has_receipt: bool,
    /// Whether the site's `silent_per_hour` is used up, or for a visitor without scripts, its `no_script_per_hour`.
    pub is_quota_spent: bool,
}

/// The two parts of a rate limit. Whoever only asks can use up the first, and never the second.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tier {
    Free,
    /// Each challenge here costs at least `busy_work`.
    Paid,
}

/// How long it is until each [`Tier`] has room. A hard limit has one tier, so its waits are equal.
#[derive(Clone, Copy, Default)]
pub struct Waits {
    pub free: Millis,
    pub paid: Millis,
}

impl Standing {
    /// The first tier that has room for a challenge of this method.
    pub fn tier(&self, method: PassMethod) -> Option<Tier> {
        let Waits { free, paid } = self.waits_for(method);
        match (free, paid) {
            (0, _) => Some(Tier::Free),
            (_, 0) => Some(Tier::Paid),
            _ => None,
        }
    }

    /// With an offer, the wait is for a client that will not pay. Without one, it is for either tier.
    pub fn rate_limited(&self, method: PassMethod, offer: Option<Offer>) -> Refusal {
        let wait = |Waits { free, paid }| match offer {
            Some(_) => free,
            None => free.min(paid),
        };
        Refusal::RateLimited {
            seconds: wait(self.waits_for(method)).div_ceil(SECOND),
            limit: match wait(self.waits) {
                0 => Limit::NoPuzzle,
                _ => Limit::Challenges,
            },
            offer,
        }
    }

    fn waits_for(&self, method: PassMethod) -> Waits {
        match method {
            PassMethod::Work => Waits {
                free: self.waits.free.max(self.no_puzzle_waits.free),
                paid: self.waits.paid.max(self.no_puzzle_waits.paid),
            },
            _ => self.waits,
        }
    }
}
