//! A sudoku challenge: a full grid and the cells to hide.

use super::{Answer, grid::Grid};

/// A set of cells, as bits.
pub type Mask = u64;

#[derive(Clone)]
pub struct Sudoku {
    pub(super) solution: Grid,
    pub(super) mask: Mask,
}

impl Sudoku {
    pub fn size(&self) -> usize {
        self.solution.shape().size()
    }

    /// A box's rows and columns.
    pub fn box_shape(&self) -> [u8; 2] {
        self.solution.shape().into()
    }

    /// Cell numbers, ascending.
    pub fn blanks(&self) -> Vec<u8> {
        self.cells(true).map(|(cell, _)| cell as u8).collect()
    }

    /// Each shown cell with its value, from 1.
    pub fn clues(&self) -> impl Iterator<Item = (usize, u8)> {
        self.cells(false)
    }

    pub(super) fn answer(&self) -> Answer {
        Answer::from_cells(
            self.cells(true)
                .map(|(cell, value)| (cell as u64, value.into())),
        )
        .expect("an answer has room for every challenge's blanks")
    }

    fn cells(&self, blank: bool) -> impl Iterator<Item = (usize, u8)> {
        let values = self.solution.values().iter().copied().enumerate();
        values.filter(move |(cell, _)| (self.mask >> cell & 1 == 1) == blank)
    }
}
