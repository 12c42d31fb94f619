//! The order in which a visitor is led through the blanks.
//!
//! Nothing here sees a grid, so the order cannot hint at the answer.

use std::iter;

use super::grid::{MAX_SIZE, Shape};

/// A set of cells, as bits.
pub type Mask = u64;

/// What decides a cell, easiest first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Step {
    LastInRow,
    LastInColumn,
    LastInBox,
    /// The visitor must combine several houses.
    Deduction {
        empty_peers: u32,
    },
}

/// Every blank with its step, always taking the easiest one next. Ties go by reading order.
pub fn solving_order(shape: Shape, mask: Mask) -> impl Iterator<Item = (Step, usize)> {
    let mut empty: Vec<_> = (0..shape.cells())
        .filter(|cell| mask >> cell & 1 == 1)
        .map(|cell| (cell, shape.houses(cell)))
        .collect();
    let mut empty_in: [Mask; _] = [0; 3 * MAX_SIZE];
    for &(cell, houses) in &empty {
        for house in houses {
            empty_in[house] |= 1 << cell;
        }
    }
    iter::from_fn(move || {
        let steps = empty
            .iter()
            .map(|(_, houses)| step(houses.map(|house| empty_in[house])));
        let (step, place) = steps.zip(0..).min()?;
        let (cell, houses) = empty.remove(place);
        for house in houses {
            empty_in[house] ^= 1 << cell;
        }
        Some((step, cell))
    })
}

/// Takes the empty cells of a blank's houses, which include the blank itself.
fn step([row, column, block]: [Mask; 3]) -> Step {
    if row.is_power_of_two() {
        Step::LastInRow
    } else if column.is_power_of_two() {
        Step::LastInColumn
    } else if block.is_power_of_two() {
        Step::LastInBox
    } else {
        Step::Deduction {
            empty_peers: (row | column | block).count_ones() - 1,
        }
    }
}
