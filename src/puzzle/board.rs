//! A generated puzzle, and the boards that puzzles are played on.

use serde::Serialize;
use utoipa::ToSchema;

use super::answer::Answer;

/// A puzzle with its solution. Without `Debug`, the solution cannot end up in a log.
pub struct Puzzle {
    pub board: Board,
    /// The symbols that the picture shows, counted from 1, in reading order.
    pub clues: Vec<u8>,
    pub answer: Answer,
}

/// All that a visitor is told of a puzzle besides its picture.
#[derive(Serialize, ToSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Board {
    Sudoku(SudokuBoard),
    Match(MatchBoard),
}

#[derive(Serialize, ToSchema)]
pub struct SudokuBoard {
    pub size: usize,
    /// A box's rows and columns.
    #[serde(rename = "box")]
    #[schema(value_type = Vec<u32>)]
    pub box_shape: [u8; 2],
    /// The empty cells in solving order. Cells are numbered row by row from 0.
    #[schema(value_type = Vec<u32>)]
    pub blanks: Vec<usize>,
}

/// The grid of tiles below the sample.
#[derive(Serialize, ToSchema)]
pub struct MatchBoard {
    pub rows: usize,
    pub columns: usize,
}
