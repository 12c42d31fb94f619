//! The levels of distortion.

use std::{fmt, str::FromStr};

use super::pose::Sway;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Distortion {
    /// Every clue is its square of the strip.
    Off,
    /// Calm and plain at a glance.
    Normal,
    /// Rough, for a site under attack.
    Strong,
}

impl Distortion {
    pub const ALL: [Self; 3] = [Self::Off, Self::Normal, Self::Strong];

    /// The value of `distortion` in a config.
    pub fn name(self) -> &'static str {
        match self {
            Self::Off => "off",
            Self::Normal => "normal",
            Self::Strong => "strong",
        }
    }

    pub(super) fn sway(self) -> Option<&'static Sway> {
        match self {
            Self::Off => None,
            Self::Normal => Some(&Sway {
                turn: 0.35,
                shear: 0.15,
                stretch: 0.25,
                warp: 0.12..0.28,
                size: 0.75..1.05,
            }),
            Self::Strong => Some(&Sway {
                turn: 0.5,
                shear: 0.25,
                stretch: 0.4,
                warp: 0.25..0.45,
                size: 0.75..1.1,
            }),
        }
    }
}

impl fmt::Display for Distortion {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Debug, thiserror::Error)]
#[error(
    "unknown distortion {0:?}: use one of {names}",
    names = Distortion::ALL.map(Distortion::name).join(", ")
)]
pub struct UnknownDistortion(String);

impl FromStr for Distortion {
    type Err = UnknownDistortion;

    fn from_str(name: &str) -> Result<Self, UnknownDistortion> {
        Self::ALL
            .into_iter()
            .find(|level| level.name() == name)
            .ok_or_else(|| UnknownDistortion(name.to_owned()))
    }
}
