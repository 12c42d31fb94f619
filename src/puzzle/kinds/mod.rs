//! The kinds of puzzle that a site can choose from.

pub mod matching;
pub mod sudoku;
pub(super) mod sudoku4;
pub(super) mod sudoku6;

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;

use rand::CryptoRng;
use serde::Serialize;
use utoipa::ToSchema;

use super::Answer;

/// Declares [`Board`] and [`Kind`] from one list, so that a new puzzle takes one line.
macro_rules! register {
    ($($board:ident($fields:ty): $($kind:ident = $spec:path),+;)+) => {
        /// All that a visitor is told of a puzzle besides its picture.
        #[derive(Serialize, ToSchema)]
        #[serde(tag = "kind", rename_all = "lowercase")]
        pub enum Board {
            $($board($fields),)+
        }

        /// A value of the config key `puzzle`.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub enum Kind {
            $($($kind,)+)+
        }

        impl Kind {
            pub const ALL: &[Self] = &[$($(Self::$kind,)+)+];

            pub fn spec(self) -> &'static Spec {
                match self {
                    $($(Self::$kind => &$spec,)+)+
                }
            }
        }
    };
}

// Each board, and the kinds that are played on it.
register! {
    Sudoku(sudoku::SudokuBoard): Sudoku = sudoku4::SPEC, Sudoku6 = sudoku6::SPEC;
    Match(matching::MatchBoard): Match = matching::SPEC;
}

/// How a kind's file describes it.
pub struct Spec {
    /// Its name in configs, logs and metrics.
    pub name: &'static str,
    /// Its label in the demo.
    pub title: &'static str,
    /// How many distinct symbols a pack must have.
    pub symbols: usize,
    pub default_pack: &'static str,
    /// The numbers of blanks that a site may choose; `None` for a kind without blanks.
    pub blanks: Option<RangeInclusive<u8>>,
    pub default_blanks: u8,
    generate: fn(blanks: u8, rng: &mut dyn CryptoRng) -> Puzzle,
}

/// A puzzle with its solution. It has no `Debug`, so that it cannot end up in a log.
pub struct Puzzle {
    pub board: Board,
    /// The symbols that the picture shows, counted from 1, in reading order.
    pub clues: Vec<u8>,
    pub answer: Answer,
}

impl Kind {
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
