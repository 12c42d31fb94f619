//! The list of kinds.

use std::fmt;
use std::str::FromStr;

use rand::CryptoRng;

use super::spec::Spec;
use super::{matching, sudoku4, sudoku6};
use crate::puzzle::board::Puzzle;

/// A value of the config key `puzzle`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Sudoku,
    Sudoku6,
    Match,
}

impl Kind {
    pub const ALL: &[Self] = &[Self::Sudoku, Self::Sudoku6, Self::Match];

    pub fn spec(self) -> &'static Spec {
        match self {
            Self::Sudoku => &sudoku4::SPEC,
            Self::Sudoku6 => &sudoku6::SPEC,
            Self::Match => &matching::SPEC,
        }
    }

    pub fn name(self) -> &'static str {
        self.spec().name
    }

    /// A number of blanks outside [`Spec::blanks`] counts as the nearest allowed one.
    pub fn generate(self, blanks: u8, rng: &mut impl CryptoRng) -> Puzzle {
        let allowed = self.spec().blanks.clone().unwrap_or(0..=0);
        (self.spec().generate)(blanks.clamp(*allowed.start(), *allowed.end()), rng)
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

impl FromStr for Kind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let found = Self::ALL.iter().find(|kind| kind.name() == name);
        found.copied().ok_or_else(|| {
            let names: Vec<_> = Self::ALL.iter().map(|kind| kind.name()).collect();
            format!("unknown puzzle {name:?}: use one of {}", names.join(", "))
        })
    }
}
