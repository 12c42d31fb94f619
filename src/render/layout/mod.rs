//! Which symbol goes where in the picture: a file for each board.

mod matching;
mod sudoku;

use crate::puzzle::{Board, Puzzle};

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
            Board::Sudoku(board) => sudoku::layout(board, &puzzle.clues),
            Board::Match(board) => matching::layout(board, &puzzle.clues),
        }
    }
}
