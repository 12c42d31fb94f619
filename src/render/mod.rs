//! Puzzle, pack and random generator in; PNG out. Drawing does no I/O, and nothing here imports
//! more of the crate than `puzzle`.

mod calm;
mod canvas;
mod colour;
mod contact;
mod deflate;
mod distortion;
mod glyph;
mod huffman;
mod ink;
mod layout;
mod marble;
mod matching;
mod pack;
mod paint;
mod pose;
mod sheet;
mod sudoku;
#[cfg(test)]
mod tests;
mod tile;
mod typeset;
mod wave;

use std::sync::Arc;

use rand::CryptoRng;

use crate::puzzle::Puzzle;

pub use contact::ContactSheet;
pub use distortion::Distortion;
pub use pack::Pack;
pub use sheet::MAX_SQUARES;
pub use typeset::typeset;

/// Width and height of a picture, in pixels. It is shown at half that.
const PICTURE: usize = 666;
/// Side of a square of a sheet or strip, and of the largest cell.
const SQUARE: usize = 160;

/// What a visitor sees of a puzzle.
pub struct Picture {
    pub png: Vec<u8>,
    /// The picker's strip as a data URL, for the kinds that have a picker.
    pub strip: Option<Arc<str>>,
    /// Whether the picture is one ink on paper, so that a page may recolour it.
    pub monochrome: bool,
}

pub fn draw(
    puzzle: &Puzzle,
    pack: &Pack,
    distortion: Distortion,
    rng: &mut impl CryptoRng,
) -> Picture {
    pack.draw(&layout(puzzle), distortion, rng)
}

fn layout(puzzle: &Puzzle) -> layout::Layout {
    match puzzle {
        Puzzle::Sudoku(sudoku) => sudoku::layout(sudoku),
        Puzzle::Match(tiles) => matching::layout(tiles),
    }
}
