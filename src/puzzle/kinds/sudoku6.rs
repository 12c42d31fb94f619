//! The 6×6 sudoku, with boxes of 2×3.
//!
//! All 28,200,960 grids are equally likely, and the mask is drawn independently of the grid.

use std::sync::LazyLock;

use rand::CryptoRng;
use rand::seq::IndexedRandom;

use super::spec::Spec;
use super::sudoku::Sudoku;
use crate::puzzle::grid::{Grid, Rearrangement, Shape};
use crate::puzzle::solver;

const FEWEST_BLANKS: u8 = 7;

pub static SPEC: Spec = Spec {
    name: "sudoku6",
    title: "6×6",
    symbols: 6,
    default_pack: "digits",
    blanks: Some(FEWEST_BLANKS..=12),
    default_blanks: 8,
    generate: |blanks, rng| generate(blanks, rng).into(),
};

/// The blank cells before rearranging, for each number of blanks.
///
/// With each mask, some blank is always the last of its row or column, except for one step at 12
/// blanks, which takes a box. These were chosen from many such masks for low odds of a blind guess.
/// The tests check the steps, and count the odds over all grids.
pub const MASKS: [[&[u8]; 4]; 6] = [
    [
        &[0, 1, 2, 16, 22, 33, 34],
        &[1, 16, 21, 22, 25, 30, 32],
        &[3, 4, 22, 23, 24, 26, 32],
        &[6, 8, 14, 17, 28, 33, 35],
    ],
    [
        &[1, 6, 16, 21, 22, 30, 31, 33],
        &[1, 5, 12, 13, 20, 29, 34, 35],
        &[8, 10, 11, 12, 13, 20, 27, 34],
        &[3, 10, 11, 12, 14, 18, 31, 32],
    ],
    [
        &[2, 6, 8, 15, 17, 21, 29, 33, 34],
        &[0, 1, 2, 16, 18, 21, 23, 27, 35],
        &[3, 4, 11, 14, 18, 23, 26, 29, 30],
        &[3, 4, 11, 14, 20, 26, 28, 29, 30],
    ],
    [
        &[0, 2, 7, 16, 17, 21, 23, 24, 31, 32],
        &[3, 5, 11, 15, 22, 23, 24, 26, 30, 31],
        &[0, 6, 8, 12, 16, 19, 23, 27, 29, 34],
        &[8, 10, 11, 14, 18, 19, 28, 31, 33, 34],
    ],
    [
        &[4, 9, 11, 12, 13, 19, 20, 25, 27, 28, 35],
        &[0, 3, 10, 11, 12, 14, 16, 19, 24, 25, 32],
        &[0, 2, 7, 8, 15, 20, 22, 23, 29, 33, 34],
        &[0, 1, 4, 8, 13, 18, 20, 28, 29, 33, 34],
    ],
    [
        &[1, 6, 8, 10, 17, 19, 21, 23, 25, 27, 34, 35],
        &[5, 6, 9, 10, 12, 13, 14, 19, 27, 30, 34, 35],
        &[4, 5, 7, 9, 15, 16, 19, 23, 24, 25, 31, 32],
        &[0, 1, 2, 6, 15, 19, 22, 23, 25, 27, 28, 35],
    ],
];

/// The 816 grids in normal form: the first box counts from 1 to 6, and rows, columns and bands are
/// sorted as far as that box allows. Every grid has exactly one such form.
pub static PATTERNS: LazyLock<Vec<Grid>> = LazyLock::new(|| {
    let first_row = (0..6).zip(1..);
    let start = Grid::empty(Shape::SIX)
        .with(first_row)
        .with((6..9).zip(4..));
    [[2, 3, 5, 6], [2, 5, 3, 6], [2, 6, 3, 5]]
        .into_iter()
        .map(|first_column| start.with([12, 18, 24, 30].into_iter().zip(first_column)))
        .flat_map(|grid| solver::solutions(&grid))
        .collect()
});

pub fn generate(blanks: u8, rng: &mut dyn CryptoRng) -> Sudoku {
    let pattern = PATTERNS.choose(rng).expect("there are patterns");
    let solution = pattern
        .rearranged(&Rearrangement::random(Shape::SIX, rng))
        .relabelled(rng);

    let cells = MASKS[usize::from(blanks - FEWEST_BLANKS)]
        .choose(rng)
        .expect("there are masks");
    let moved = Rearrangement::random(Shape::SIX, rng);
    let mask = cells
        .iter()
        .map(|&cell| 1 << moved.apply(cell.into()))
        .sum();
    Sudoku { solution, mask }
}
