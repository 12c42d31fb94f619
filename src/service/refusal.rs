//! Why a challenge or an answer was refused. The log gets the precise reason; a client is told less.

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
    },
    Denied,
    Blocked(Blocker),
    /// The request was only for a silent challenge.
    PuzzleRequired,
    Overloaded,
    EmptyAnswer,
    UnknownToken,
    SiteRemoved,
    WrongSolution,
    BadWork,
    TooEarly,
    StoreFailed,
    Panicked,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Blocker {
    /// With its name.
    Rule(String),
    Console,
}

impl Blocker {
    pub fn name(&self) -> &str {
        match self {
            Self::Rule(name) => name,
            Self::Console => "console block",
        }
    }
}

impl Refusal {
    pub fn reason(&self) -> &'static str {
        match self {
            Self::UnknownSitekey => "unknown-sitekey",
            Self::OriginNotAllowed { .. } => "origin-not-allowed",
            Self::NoPuzzleDisabled => "no-puzzle-disabled",
            Self::RateLimited { .. } => "rate-limited",
            Self::Denied => "address-denied",
            Self::Blocked(_) => "blocked",
            Self::PuzzleRequired => "puzzle-required",
            Self::Overloaded => "overloaded",
            Self::EmptyAnswer => "no-solution",
            Self::UnknownToken => "unknown-token",
            Self::SiteRemoved => "site-removed",
            Self::WrongSolution => "wrong-solution",
            Self::BadWork => "bad-work",
            Self::TooEarly => "too-early",
            Self::StoreFailed => "store-failed",
            Self::Panicked => "internal-error",
        }
    }
}
