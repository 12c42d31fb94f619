//! Grids, masks and rules. No I/O, no pixels, and no import from the rest of the crate.

mod answer;
mod grid;
mod matching;
pub mod practice;
mod solver;
mod sudoku;
mod sudoku4;
mod sudoku6;
#[cfg(test)]
mod tests;

use std::{fmt, ops::RangeInclusive, str::FromStr};

use rand::CryptoRng;

pub use answer::Answer;
pub use matching::Match;
pub use sudoku::Sudoku;

/// What a site asks of its visitors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    Sudoku,
    Sudoku6,
    Match,
}

/// What each kind's file says about itself.
struct Spec {
    name: &'static str,
    title: &'static str,
    symbols: usize,
    blanks: Option<RangeInclusive<u8>>,
    default_blanks: u8,
    generate: fn(blanks: u8, rng: &mut dyn CryptoRng) -> Puzzle,
}

impl Kind {
    pub const ALL: [Self; 3] = [Self::Sudoku, Self::Sudoku6, Self::Match];

    fn spec(self) -> &'static Spec {
        match self {
            Self::Sudoku => &sudoku4::SPEC,
            Self::Sudoku6 => &sudoku6::SPEC,
            Self::Match => &matching::SPEC,
        }
    }

    /// The value of `puzzle` in a config.
    pub fn name(self) -> &'static str {
        self.spec().name
    }

    /// A short label for people.
    pub fn title(self) -> &'static str {
        self.spec().title
    }

    /// The numbers of blanks that a site may choose; `None` for a kind without blanks.
    pub fn blanks(self) -> Option<RangeInclusive<u8>> {
        self.spec().blanks.clone()
    }

    pub fn default_blanks(self) -> u8 {
        self.spec().default_blanks
    }

    /// How many distinct symbols a pack must have.
    pub fn symbols(self) -> usize {
        self.spec().symbols
    }
}

impl fmt::Display for Kind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.name())
    }
}

#[derive(Debug, thiserror::Error)]
#[error("unknown puzzle {0:?}: use one of {names}", names = Kind::ALL.map(Kind::name).join(", "))]
pub struct UnknownKind(String);

impl FromStr for Kind {
    type Err = UnknownKind;

    fn from_str(name: &str) -> Result<Self, UnknownKind> {
        Self::ALL
            .into_iter()
            .find(|kind| kind.name() == name)
            .ok_or_else(|| UnknownKind(name.to_owned()))
    }
}

/// A puzzle with its solution. It has no `Debug`, so that it cannot end up in a log.
#[derive(Clone)]
pub enum Puzzle {
    Sudoku(Sudoku),
    Match(Match),
}

impl Puzzle {
    /// A number of blanks outside [`Kind::blanks`] counts as the nearest allowed one.
    pub fn generate(kind: Kind, blanks: u8, rng: &mut impl CryptoRng) -> Self {
        let allowed = kind.blanks().unwrap_or(0..=0);
        (kind.spec().generate)(blanks.clamp(*allowed.start(), *allowed.end()), rng)
    }

    pub fn answer(&self) -> Answer {
        match self {
            Self::Sudoku(sudoku) => sudoku.answer(),
            Self::Match(tiles) => tiles.answer(),
        }
    }
}
