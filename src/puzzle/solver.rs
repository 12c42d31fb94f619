//! Backtracking over bit sets, for any box shape.

use std::{array, ops::ControlFlow};

use super::grid::{Grid, MAX_CELLS, MAX_SIZE};

/// Every way to complete a grid whose clues do not clash.
pub fn solutions(grid: &Grid) -> Vec<Grid> {
    let mut found = Vec::new();
    let _ = Solver::new(grid).search(&mut |solution| {
        found.push(*solution);
        ControlFlow::Continue(())
    });
    found
}

struct Solver {
    grid: Grid,
    houses: [[usize; 3]; MAX_CELLS],
    /// For each house, the values that it lacks, as bits from 1.
    lacking: [u16; 3 * MAX_SIZE],
    open: Vec<usize>,
}

impl Solver {
    fn new(grid: &Grid) -> Self {
        let shape = grid.shape();
        let mut solver = Self {
            grid: *grid,
            houses: array::from_fn(|cell| shape.houses(cell)),
            lacking: [(2 << shape.size()) - 2; 3 * MAX_SIZE],
            open: Vec::with_capacity(shape.cells()),
        };
        for (cell, &value) in grid.values().iter().enumerate() {
            match value {
                0 => solver.open.push(cell),
                _ => solver.toggle(cell, value),
            }
        }
        solver
    }

    fn toggle(&mut self, cell: usize, value: u8) {
        let [row, column, block] = self.houses[cell];
        self.lacking[row] ^= 1 << value;
        self.lacking[column] ^= 1 << value;
        self.lacking[block] ^= 1 << value;
    }

    fn candidates(&self, cell: usize) -> u16 {
        let [row, column, block] = self.houses[cell];
        self.lacking[row] & self.lacking[column] & self.lacking[block]
    }

    /// The place in `open` of a cell with the fewest candidates, and those candidates.
    fn tightest(&self) -> Option<(usize, u16)> {
        let mut best: Option<(usize, u16)> = None;
        for (place, &cell) in self.open.iter().enumerate() {
            let candidates = self.candidates(cell);
            if candidates.count_ones() <= 1 {
                return Some((place, candidates));
            }
            if best.is_none_or(|(_, fewest)| candidates.count_ones() < fewest.count_ones()) {
                best = Some((place, candidates));
            }
        }
        best
    }

    fn search(&mut self, visit: &mut impl FnMut(&Grid) -> ControlFlow<()>) -> ControlFlow<()> {
        let Some((place, mut candidates)) = self.tightest() else {
            return visit(&self.grid);
        };
        let cell = self.open.swap_remove(place);
        while candidates != 0 {
            let value = candidates.trailing_zeros() as u8;
            candidates &= candidates - 1;
            self.grid.set(cell, value);
            self.toggle(cell, value);
            self.search(visit)?;
            self.toggle(cell, value);
        }
        self.open.push(cell);
        ControlFlow::Continue(())
    }
}
