//! The rules of each puzzle, and how one is generated. Nothing here does I/O or draws.

mod answer;
mod board;
mod grid;
mod kinds;
mod order;
pub mod practice;
mod solver;
#[cfg(test)]
mod tests;

pub use answer::Answer;
pub use board::{Board, MatchBoard, Puzzle, SudokuBoard};
pub use kinds::Kind;
