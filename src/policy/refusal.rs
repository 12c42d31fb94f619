//! Why a challenge or an answer was refused. The log gets the precise reason; a client is told less.

use std::time::Duration;

use super::{RuleOrigin, Work};
use crate::digest::Digest;
use crate::store::StoreError;

#[derive(Debug, PartialEq, Eq)]
pub enum Refusal {
    UnknownSitekey,
    OriginNotAllowed {
        /// `None` if the header is malformed.
        hostname: Option<String>,
        /// What to change, if the page is probably the site's own.
        hint: Option<String>,
    },
    NoPuzzleDisabled,
    RateLimited {
        seconds: u64,
        limit: Limit,
        /// `None` if the refusal is final.
        offer: Option<Offer>,
    },
    Blocked {
        rule: String,
        origin: RuleOrigin,
    },
    /// The request was only for a silent challenge, or its answer came after `silent_per_hour` was used up.
    PuzzleRequired,
    Overloaded,
    EmptyAnswer,
    UnknownToken,
    SiteRemoved,
    WrongSolution,
    BadWork,
    TooEarly,
    /// The visitor has no JavaScript, and the site insists on work.
    ScriptRequired,
    /// The site's `no_script_per_hour` is used up.
    NoScriptUsedUp,
    /// The site has no `[site.gate]`.
    NotGated,
    /// A gate's check came from a peer that is no trusted proxy.
    UntrustedProxy,
    /// A page asked for a pass on another origin than its own.
    OtherOrigin,
    /// The id that should become a pass is spent, too old, or for another site or hostname.
    UnknownId,
    /// With the cause, for the log.
    StoreFailed(String),
    Panicked,
}

/// Which rate limit refuses a request.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Challenges,
    /// Only the no-puzzle route's own, so the client could still get a puzzle.
    NoPuzzle,
}

/// Work that buys one challenge past the first limit.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Offer {
    pub id: u128,
    pub seed: Digest,
    pub work: Work,
    pub expires_in: Duration,
    /// Whether the site has the no-puzzle route, so that a visitor who needs it does not pay for a puzzle first.
    pub offers_no_puzzle: bool,
}

impl From<StoreError> for Refusal {
    fn from(error: StoreError) -> Self {
        Self::StoreFailed(error.0)
    }
}

impl Refusal {
    pub fn reason(&self) -> &'static str {
        match self {
            Self::UnknownSitekey => "unknown-sitekey",
            Self::OriginNotAllowed { .. } => "origin-not-allowed",
            Self::NoPuzzleDisabled => "no-puzzle-disabled",
            Self::RateLimited { .. } => "rate-limited",
            Self::Blocked {
                origin: RuleOrigin::Deny,
                ..
            } => "address-denied",
            Self::Blocked { .. } => "blocked",
            Self::PuzzleRequired => "puzzle-required",
            Self::Overloaded => "overloaded",
            Self::EmptyAnswer => "no-solution",
            Self::UnknownToken => "unknown-token",
            Self::SiteRemoved => "site-removed",
            Self::WrongSolution => "wrong-solution",
            Self::BadWork => "bad-work",
            Self::TooEarly => "too-early",
            Self::ScriptRequired => "script-required",
            Self::NoScriptUsedUp => "no-script-used-up",
            Self::NotGated => "not-gated",
            Self::UntrustedProxy => "untrusted-proxy",
            Self::OtherOrigin => "other-origin",
            Self::UnknownId => "unknown-id",
            Self::StoreFailed(_) => "store-failed",
            Self::Panicked => "internal-error",
        }
    }
}
