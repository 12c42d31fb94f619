//! What the sudokus of all sizes share: a full grid, and the cells to hide.

use crate::puzzle::answer::Answer;
use crate::puzzle::board::{Board, Puzzle, SudokuBoard};
use crate::puzzle::grid::Grid;
use crate::puzzle::order::{Mask, solving_order};

pub struct Sudoku {
    pub solution: Grid,
    pub mask: Mask,
}

impl From<Sudoku> for Puzzle {
    fn from(Sudoku { solution, mask }: Sudoku) -> Self {
        let (shape, values) = (solution.shape(), solution.values());
        let blanks: Vec<_> = solving_order(shape, mask).map(|(_, cell)| cell).collect();
        let shown = (0..values.len()).filter(|cell| mask >> cell & 1 == 0);
        let entries = blanks
            .iter()
            .map(|&cell| (cell as u64, values[cell].into()));
        Self {
            answer: Answer::from_cells(entries).expect("an answer has room for a 6×6"),
            clues: shown.map(|cell| values[cell]).collect(),
            board: Board::Sudoku(SudokuBoard {
                size: shape.size(),
                box_shape: shape.into(),
                blanks,
            }),
        }
    }
}
