//! The layout of a match: the sample, centred above the rows of tiles.

use std::iter;

use super::{
    PICTURE, SQUARE,
    layout::{Cell, GAP, Layout, MARGIN},
};
use crate::puzzle::{Kind, Match};

pub fn layout(puzzle: &Match) -> Layout {
    let pitch = SQUARE + GAP;
    let sample = Cell {
        x: (PICTURE - SQUARE) / 2,
        y: MARGIN,
        side: SQUARE,
    };
    let tiles = (0..Match::ROWS * Match::COLUMNS).map(|number| Cell {
        x: MARGIN + pitch * (number % Match::COLUMNS),
        y: MARGIN + pitch * (number / Match::COLUMNS + 1),
        side: SQUARE,
    });
    Layout {
        symbols: Kind::Match.symbols(),
        clues: iter::once((sample, puzzle.sample()))
            .chain(tiles.zip(puzzle.tiles().iter().copied()))
            .collect(),
        blanks: Vec::new(),
        boxes: vec![([sample.x, sample.y], [SQUARE; 2])],
        has_picker: false,
    }
}
