//! What the sudokus of all sizes share: a full grid, and the cells to hide.

use serde::Serialize;
use utoipa::ToSchema;

use super::{Board, Puzzle};
use crate::puzzle::Answer;
use crate::puzzle::grid::Grid;

#[derive(Serialize, ToSchema)]
pub struct SudokuBoard {
    pub size: usize,
    /// A box's rows and columns.
    #[serde(rename = "box")]
    #[schema(value_type = Vec<u32>)]
    pub box_shape: [u8; 2],
    /// Cell numbers, row by row from 0.
    #[schema(value_type = Vec<u32>)]
    pub blanks: Vec<usize>,
}

/// A set of cells, as bits.
pub type Mask = u64;

pub(in crate::puzzle) struct Sudoku {
    pub solution: Grid,
    pub mask: Mask,
}

impl From<Sudoku> for Puzzle {
    fn from(Sudoku { solution, mask }: Sudoku) -> Self {
        let (shape, values) = (solution.shape(), solution.values());
        let (blanks, shown): (Vec<_>, Vec<_>) =
            (0..values.len()).partition(|cell| mask >> cell & 1 == 1);
        let entries = blanks
            .iter()
            .map(|&cell| (cell as u64, values[cell].into()));
        Self {
            answer: Answer::from_cells(entries).expect("an answer has room for a 6×6"),
            clues: shown.into_iter().map(|cell| values[cell]).collect(),
            board: Board::Sudoku(SudokuBoard {
                size: shape.size(),
                box_shape: shape.into(),
                blanks,
            }),
        }
    }
}
