//! Decides whether a visitor may skip the puzzle, and says why. It reads no store and no clock.

use serde::{Deserialize, Serialize};

use super::cost::Pressure;
use super::{Effect, Limits, Visitor};
use crate::policy::site::{Mode, Site};

/// What a request asks for: a puzzle, the no-puzzle route, or a challenge only if it needs neither.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    #[default]
    Puzzle,
    Work,
    Silent,
}

/// How a visitor passes: by a puzzle, by work and a wait (the no-puzzle route), or by work alone,
/// which is `remembered` if a receipt earned it.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, utoipa::ToSchema,
)]
#[serde(rename_all = "lowercase")]
pub enum Route {
    Puzzle,
    Work,
    Silent,
    Remembered,
}

impl Route {
    pub fn name(self) -> &'static str {
        match self {
            Self::Puzzle => "puzzle",
            Self::Work => "work",
            Self::Silent => "silent",
            Self::Remembered => "remembered",
        }
    }
}

/// Why a visitor who is not blocked may skip the puzzle, or may not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Receipt,
    SilentRule,
    Calm,
    UnderAttack,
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
    /// Judges by the request alone. Recent traffic or the site's quota may still overrule `Calm`.
    pub fn of_request(site: &Site, effect: Option<Effect>, visitor: &Visitor) -> Self {
        match (effect, site.mode) {
            (Some(Effect::Silent), _) => Self::SilentRule,
            (Some(_), _) => Self::PuzzleRule,
            (None, Mode::Puzzle) => Self::PuzzleMode,
            (None, Mode::Managed) if visitor.origin().is_none() => Self::NoOrigin,
            (None, Mode::Managed) => match visitor.header("user-agent").to_ascii_lowercase() {
                agent if agent.is_empty() => Self::NoUserAgent,
                agent if agent.contains("headless") => Self::Headless,
                _ => Self::Calm,
            },
        }
    }

    /// Recent traffic counts only against a visitor who would skip the puzzle by being calm.
    pub fn under(self, pressure: Pressure, limits: &Limits) -> Self {
        let calm_heat = f64::from(limits.calm_heat);
        match self {
            Self::Calm if pressure.heat > calm_heat => Self::BusyClient,
            Self::Calm if pressure.network_heat > calm_heat => Self::BusyNetwork,
            Self::Calm if pressure.is_surge() => Self::Surge,
            _ => self,
        }
    }

    /// `None` if the request is only for a silent challenge, and may not have one.
    pub fn route(self, method: Method) -> Option<Route> {
        match (self, method) {
            (Self::Receipt, _) => Some(Route::Remembered),
            (Self::SilentRule | Self::Calm, _) => Some(Route::Silent),
            (_, Method::Puzzle) => Some(Route::Puzzle),
            (_, Method::Work) => Some(Route::Work),
            (_, Method::Silent) => None,
        }
    }

    pub fn skips_puzzle(self) -> bool {
        self.route(Method::Silent).is_some()
    }

    /// Its label in metrics.
    pub fn name(self) -> &'static str {
        self.wording().0
    }

    /// It completes "because…".
    pub fn explanation(self) -> &'static str {
        self.wording().1
    }

    fn wording(self) -> (&'static str, &'static str) {
        match self {
            Self::Receipt => ("receipt", "the visitor has a receipt"),
            Self::SilentRule => ("silent-rule", "a rule says so"),
            Self::Calm => ("calm", "the site is managed and the visitor is calm"),
            Self::UnderAttack => ("under-attack", "the console has the site under attack"),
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
