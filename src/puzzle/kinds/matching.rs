//! Match: pick every tile that shows the sample's symbol.
//!
//! The sample is drawn after the tiles, evenly among their symbols. So the tiles alone, even sorted
//! perfectly, say nothing about which group is asked for.

use rand::seq::{IndexedRandom, SliceRandom};
use rand::{CryptoRng, RngExt};

use super::spec::Spec;
use crate::puzzle::answer::Answer;
use crate::puzzle::board::{Board, MatchBoard, Puzzle};

const SYMBOLS: usize = 4;
const ROWS: usize = 3;
const COLUMNS: usize = 4;

pub static SPEC: Spec = Spec {
    name: "match",
    title: "Match",
    symbols: SYMBOLS,
    default_pack: "icons",
    blanks: None,
    default_blanks: 0,
    generate,
};

/// How many tiles each symbol gets. This mix makes any one pair of tiles as likely an answer as any
/// one triple, which is what keeps the best blind guess low.
pub const SPLITS: [[usize; SYMBOLS]; 4] = [[2, 3, 3, 4], [2, 3, 3, 4], [2, 3, 3, 4], [3, 3, 3, 3]];

/// The first clue is the sample, and the others are the tiles.
fn generate(_blanks: u8, rng: &mut dyn CryptoRng) -> Puzzle {
    let mut split = *SPLITS.choose(rng).expect("there are splits");
    split.shuffle(rng);
    let mut tiles: Vec<u8> = (1..)
        .zip(split)
        .flat_map(|(symbol, count)| std::iter::repeat_n(symbol, count))
        .collect();
    tiles.shuffle(rng);

    let sample = rng.random_range(1..=SYMBOLS as u8);
    let alike = (0..).zip(&tiles).filter(|&(_, &symbol)| symbol == sample);
    Puzzle {
        board: Board::Match(MatchBoard {
            rows: ROWS,
            columns: COLUMNS,
        }),
        answer: Answer::from_tiles(alike.map(|(tile, _)| tile)).expect("every symbol has tiles"),
        clues: [vec![sample], tiles].concat(),
    }
}
