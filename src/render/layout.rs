//! Which symbol goes where in the picture.

use std::iter;

use super::sizes::{PICTURE, SQUARE};
use crate::puzzle::{Board, Kind, MatchBoard, Puzzle, SudokuBoard};

/// Empty pixels around the cells.
const MARGIN: usize = 10;
/// Empty pixels between two cells, where the widget draws its lines.
pub const GAP: usize = 2;

/// A square of the picture.
#[derive(Clone, Copy)]
pub struct Cell {
    pub x: usize,
    pub y: usize,
    pub side: usize,
}

pub struct Layout {
    /// How many distinct symbols the puzzle uses.
    pub symbols: usize,
    /// Cells with their symbol's value, from 1.
    pub clues: Vec<(Cell, u8)>,
    /// Cells to tint.
    pub blanks: Vec<Cell>,
    /// Corner and size of the groups of cells that get a heavier frame in a contact sheet.
    pub boxes: Vec<([usize; 2], [usize; 2])>,
    /// Whether the visitor chooses from a strip of the symbols.
    pub has_picker: bool,
}

impl Layout {
    pub fn of(puzzle: &Puzzle) -> Self {
        match &puzzle.board {
            Board::Sudoku(board) => sudoku(board, &puzzle.clues),
            Board::Match(board) => matching(board, &puzzle.clues),
        }
    }
}

/// The grid fills the picture.
fn sudoku(board: &SudokuBoard, clues: &[u8]) -> Layout {
    let size = board.size;
    let pitch = (PICTURE - 2 * MARGIN + GAP) / size;
    let cell = |number: usize| Cell {
        x: MARGIN + pitch * (number % size),
        y: MARGIN + pitch * (number / size),
        side: pitch - GAP,
    };
    let [rows, columns] = board.box_shape.map(usize::from);
    let frame = |number: usize| {
        let first = cell(number / rows * rows * size + number % rows * columns);
        (
            [first.x, first.y],
            [columns, rows].map(|cells| cells * pitch - GAP),
        )
    };
    let shown = (0..size * size).filter(|number| !board.blanks.contains(number));
    Layout {
        symbols: size,
        clues: shown.map(cell).zip(clues.iter().copied()).collect(),
        blanks: board.blanks.iter().copied().map(cell).collect(),
        boxes: (0..size).map(frame).collect(),
        has_picker: true,
    }
}

/// The sample is centred above the rows of tiles.
fn matching(board: &MatchBoard, clues: &[u8]) -> Layout {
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
        symbols: Kind::Match.spec().symbols,
        clues: iter::once(sample)
            .chain(tiles)
            .zip(clues.iter().copied())
            .collect(),
        blanks: Vec::new(),
        boxes: vec![([sample.x, sample.y], [SQUARE; 2])],
        has_picker: false,
    }
}
