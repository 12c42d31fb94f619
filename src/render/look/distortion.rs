//! The levels of distortion.

use std::{fmt, str::FromStr};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Distortion {
    /// Every clue looks exactly as it does in the picker.
    Off,
    /// Turned and warped, but easy to read.
    Normal,
    /// On a marbled background, for a site under attack.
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

impl FromStr for Distortion {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.into_iter().find(|level| level.name() == name);
        found.ok_or_else(|| {
            let names = Self::ALL.map(Self::name).join(", ");
            format!("unknown distortion {name:?}: use one of {names}")
        })
    }
}
