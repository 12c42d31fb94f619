//! The kinds of puzzle that a site can choose from.

mod kind;
pub mod matching;
mod spec;
pub mod sudoku;
pub mod sudoku4;
pub mod sudoku6;

pub use kind::Kind;
