//! Match: pick every tile that shows the sample's symbol.
//!
//! The sample is drawn after the tiles, evenly among their symbols. So the tiles alone, even sorted
//! perfectly, say nothing about which group is asked for.

use rand::{
    CryptoRng, RngExt,
    seq::{IndexedRandom, SliceRandom},
};

use super::{Answer, Puzzle, Spec};

const SYMBOLS: usize = 4;

pub(super) static SPEC: Spec = Spec {
    name: "match",
    title: "Match",
    symbols: SYMBOLS,
    blanks: None,
    default_blanks: 0,
    generate,
};

/// How many tiles each symbol gets. This mix makes any one pair of tiles as likely an answer as any
/// one triple, which is what keeps the best blind guess low.
pub(super) const SPLITS: [[usize; SYMBOLS]; 4] =
    [[2, 3, 3, 4], [2, 3, 3, 4], [2, 3, 3, 4], [3, 3, 3, 3]];

#[derive(Clone)]
pub struct Match {
    sample: u8,
    tiles: [u8; Self::TILES],
}

impl Match {
    pub const ROWS: usize = 3;
    pub const COLUMNS: usize = 4;
    pub const TILES: usize = Self::ROWS * Self::COLUMNS;

    /// The symbol to look for, from 1.
    pub fn sample(&self) -> u8 {
        self.sample
    }

    /// Each tile's symbol, row by row.
    pub fn tiles(&self) -> &[u8] {
        &self.tiles
    }

    pub(super) fn answer(&self) -> Answer {
        let right = (0..)
            .zip(self.tiles)
            .filter(|&(_, symbol)| symbol == self.sample);
        Answer::from_tiles(right.map(|(tile, _)| tile)).expect("every symbol has tiles")
    }
}

fn generate(_blanks: u8, rng: &mut dyn CryptoRng) -> Puzzle {
    let mut split = *SPLITS.choose(rng).expect("there are splits");
    split.shuffle(rng);

    let mut tiles = [0; Match::TILES];
    let symbols = (1..)
        .zip(split)
        .flat_map(|(symbol, count)| std::iter::repeat_n(symbol, count));
    for (tile, symbol) in tiles.iter_mut().zip(symbols) {
        *tile = symbol;
    }
    tiles.shuffle(rng);

    let sample = rng.random_range(1..=SYMBOLS as u8);
    Puzzle::Match(Match { sample, tiles })
}
