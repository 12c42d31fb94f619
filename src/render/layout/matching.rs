//! The layout of a match: the sample, centred above the rows of tiles.

use std::iter;

use super::{Cell, GAP, Layout, MARGIN};
use crate::puzzle::kinds::matching::{MatchBoard, SPEC};
use crate::render::sizes::{PICTURE, SQUARE};

pub fn layout(board: &MatchBoard, clues: &[u8]) -> Layout {
    let pitch = SQUARE + GAP;
    let sample = Cell {
        x: (PICTURE - SQUARE) / 2,
        y: MARGIN,
        side: SQUARE,
    };
    let tiles = (0..board.rows * board.columns).map(|number| Cell {
        x: MARGIN + pitch * (number % board.columns),
        y: MARGIN + pitch * (number / board.columns + 1),
        side: SQUARE,
    });
    Layout {
        symbols: SPEC.symbols,
        clues: iter::once(sample)
            .chain(tiles)
            .zip(clues.iter().copied())
            .collect(),
        blanks: Vec::new(),
        boxes: vec![([sample.x, sample.y], [SQUARE; 2])],
        has_picker: false,
    }
}
