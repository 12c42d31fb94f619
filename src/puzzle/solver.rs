//! Backtracking over bit sets, for any box shape. A grid's clues must not clash.

use std::{array, ops::ControlFlow};

use rand::{Rng, RngExt};

use super::grid::{Grid, MAX_CELLS, MAX_SIZE, Shape};

/// A set of values, as bits from 1.
type Values = u16;

/// Every way to complete a grid.
pub fn solutions(grid: &Grid) -> Vec<Grid> {
    let mut found = Vec::new();
    let _ = Solver::new(grid).search(&mut lowest, &mut |solution| {
        found.push(*solution);
        ControlFlow::<()>::Continue(())
    });
    found
}

/// Can the grid be completed with anything but `value` in the empty `cell`?
pub fn has_other_solution(grid: &Grid, cell: usize, value: u8) -> bool {
    let others = Solver::new(grid).candidates(cell) & !(1 << value);
    members(others).any(|other| {
        let mut solver = Solver::new(&grid.with([(cell, other)]));
        solver
            .search(&mut lowest, &mut |_| ControlFlow::Break(()))
            .is_break()
    })
}

/// Is there always a cell with one candidate, or a value with one place in a house, until the grid
/// is full? Then it has one solution, and a person needs no notes to find it.
pub fn is_solvable_by_singles(grid: &Grid) -> bool {
    let mut solver = Solver::new(grid);
    while let Some((place, candidates)) = solver.most_constrained() {
        if !candidates.is_power_of_two() {
            return false;
        }
        let cell = solver.open.swap_remove(place);
        solver.toggle(cell, lowest(candidates));
    }
    true
}

/// A full grid, found by trying values in random order. Any valid grid can result.
pub fn random_grid(shape: Shape, rng: &mut impl Rng) -> Grid {
    let mut any = |values: Values| {
        let skipped = rng.random_range(0..values.count_ones() as usize);
        members(values)
            .nth(skipped)
            .expect("the index is below the count")
    };
    Solver::new(&Grid::empty(shape))
        .search(&mut any, &mut |grid| ControlFlow::Break(*grid))
        .break_value()
        .expect("an empty grid can be filled")
}

fn lowest(values: Values) -> u8 {
    values.trailing_zeros() as u8
}

fn members(values: Values) -> impl Iterator<Item = u8> {
    (1..=MAX_SIZE as u8).filter(move |value| values >> value & 1 == 1)
}

struct Solver {
    grid: Grid,
    houses: [[usize; 3]; MAX_CELLS],
    /// For each house, the values that it does not have yet.
    missing: [Values; 3 * MAX_SIZE],
    /// The empty cells, in no order.
    open: Vec<usize>,
}

impl Solver {
    fn new(grid: &Grid) -> Self {
        let shape = grid.shape();
        let mut solver = Self {
            grid: *grid,
            houses: array::from_fn(|cell| shape.houses(cell)),
            missing: [(2 << shape.size()) - 2; 3 * MAX_SIZE],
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
        self.missing[row] ^= 1 << value;
        self.missing[column] ^= 1 << value;
        self.missing[block] ^= 1 << value;
    }

    fn candidates(&self, cell: usize) -> Values {
        let [row, column, block] = self.houses[cell];
        self.missing[row] & self.missing[column] & self.missing[block]
    }

    /// The place in `open` of the cell with the fewest values worth trying, and those values.
    fn most_constrained(&self) -> Option<(usize, Values)> {
        // For each house, the values that fit at least one of its cells, and at least two.
        let mut once: [Values; _] = [0; 3 * MAX_SIZE];
        let mut twice = once;
        let (mut best, mut fewest) = (None, u32::MAX);
        for (place, &cell) in self.open.iter().enumerate() {
            let candidates = self.candidates(cell);
            let count = candidates.count_ones();
            if count <= 1 {
                return Some((place, candidates));
            }
            if count < fewest {
                (best, fewest) = (Some((place, candidates)), count);
            }
            for &house in &self.houses[cell] {
                twice[house] |= once[house] & candidates;
                once[house] |= candidates;
            }
        }
        for (place, &cell) in self.open.iter().enumerate() {
            let [row, column, block] = self.houses[cell];
            let only_here = self.candidates(cell) & !(twice[row] & twice[column] & twice[block]);
            if only_here != 0 {
                return Some((place, 1 << lowest(only_here)));
            }
        }
        best
    }

    /// Visits solutions until `visit` breaks. `pick` chooses which value to try next.
    fn search<T>(
        &mut self,
        pick: &mut impl FnMut(Values) -> u8,
        visit: &mut impl FnMut(&Grid) -> ControlFlow<T>,
    ) -> ControlFlow<T> {
        let Some((place, mut untried)) = self.most_constrained() else {
            return visit(&self.grid);
        };
        let cell = self.open.swap_remove(place);
        while untried != 0 {
            let value = pick(untried);
            untried ^= 1 << value;
            self.grid.set(cell, value);
            self.toggle(cell, value);
            self.search(pick, visit)?;
            self.toggle(cell, value);
        }
        self.open.push(cell);
        ControlFlow::Continue(())
    }
}
