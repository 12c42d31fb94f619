//! Why a visitor may skip the puzzle, or may not.

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Receipt,
    SilentRule,
    Calm,
    UnderAttack,
    NoScript,
    PuzzleRule,
    PuzzleMode,
    NoOrigin,
    NoUserAgent,
    Headless,
    BusyClient,
    BusyNetwork,
    Surge,
    QuotaSpent,
}

impl Reason {
    /// The label in metrics.
    pub fn name(self) -> &'static str {
        self.wording().0
    }

    /// The words that follow "because".
    pub fn explanation(self) -> &'static str {
        self.wording().1
    }

    fn wording(self) -> (&'static str, &'static str) {
        match self {
            Self::Receipt => ("receipt", "the visitor has a receipt"),
            Self::SilentRule => ("silent-rule", "a rule says so"),
            Self::Calm => ("calm", "the site is managed and the visitor is calm"),
            Self::UnderAttack => ("under-attack", "the console has the site under attack"),
            Self::NoScript => ("no-script", "the visitor uses the gate without JavaScript"),
            Self::PuzzleRule => ("puzzle-rule", "a rule says so"),
            Self::PuzzleMode => ("puzzle-mode", "the site's mode is \"puzzle\""),
            Self::NoOrigin => ("no-origin", "the request has no Origin"),
            Self::NoUserAgent => ("no-user-agent", "the request has no User-Agent"),
            Self::Headless => ("headless", "the User-Agent says Headless"),
            Self::BusyClient => ("busy-client", "the client is past calm_heat"),
            Self::BusyNetwork => ("busy-network", "the client's /24 or /48 is busy"),
            Self::Surge => ("surge", "the site has a surge of passes"),
            Self::QuotaSpent => ("quota-spent", "the site's silent_per_hour is used up"),
        }
    }
}
