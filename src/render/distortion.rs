//! The levels of distortion.

use std::{fmt, str::FromStr};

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
