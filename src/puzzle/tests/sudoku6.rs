use std::sync::LazyLock;

use super::{Rules, assert_even, first_seen_first, rng, tally};
use crate::puzzle::grid::{Grid, Rearrangement, Shape};
use crate::puzzle::kinds::sudoku6::{MASKS, PATTERNS, generate};
use crate::puzzle::solver;

/// The grids whose first row counts from 1 to 6. Each stands for its 720 relabellings.
static GRIDS: LazyLock<Vec<Grid>> =
    LazyLock::new(|| solver::solutions(&Grid::empty(Shape::SIX).with((0..6).zip(1..))));

/// Relabels by the first box, then sorts the lines that do not cross it.
fn normal_form(values: &[u8]) -> Vec<u8> {
    let mut labels = [0; 7];
    for (cell, label) in [0, 1, 2, 6, 7, 8].into_iter().zip(1..) {
        labels[usize::from(values[cell])] = label;
    }
    let at = |row: usize, column: usize| labels[usize::from(values[row * 6 + column])];
    let mut columns = [0, 1, 2, 3, 4, 5];
    columns.sort_by_key(|&column| at(0, column));
    let mut bands = [[0, 1], [2, 3], [4, 5]];
    for band in &mut bands {
        band.sort_by_key(|&row| at(row, 0));
    }
    bands.sort_by_key(|band| at(band[0], 0));
    bands
        .as_flattened()
        .iter()
        .flat_map(|&row| columns.map(|column| at(row, column)))
        .collect()
}

/// One in how many grids the best guess at these cells passes.
fn best_guess(cells: &[u8]) -> usize {
    let likenesses = GRIDS.iter().map(|grid| {
        let values = grid.values();
        first_seen_first(cells.iter().map(|&cell| values[usize::from(cell)]))
    });
    // A guess with k different values is right for (6 - k)! relabellings of a grid that is like it.
    let passes = tally(likenesses).into_iter().map(|(likeness, grids)| {
        let unused = 6 - usize::from(*likeness.iter().max().unwrap());
        grids * (1..=unused).product::<usize>()
    });
    GRIDS.len() * 720 / passes.max().unwrap()
}

#[test]
fn every_pattern_stands_for_equally_many_of_all_grids() {
    assert_eq!(GRIDS.len() * 720, 28_200_960);
    let forms = tally(GRIDS.iter().map(|grid| normal_form(grid.values())));
    assert_eq!((PATTERNS.len(), forms.len()), (816, 816));
    let rules = Rules::new([2, 3]);
    for pattern in PATTERNS.iter() {
        assert!(rules.is_solved(pattern.values()));
        assert_eq!(forms[pattern.values()], 48);
    }
}

#[test]
fn every_rearrangement_is_equally_likely() {
    let mut rng = rng();
    let diagonal = |moved: Rearrangement| [0, 7, 14, 21, 28, 35].map(|cell| moved.apply(cell));
    assert_even(
        (0..60_000).map(|_| diagonal(Rearrangement::random(Shape::SIX, &mut rng))),
        48 * 72,
    );
}

#[test]
fn the_generator_spreads_evenly_over_the_grids() {
    let mut rng = rng();
    let grids: Vec<_> = (0..15_000)
        .map(|_| generate(8, &mut rng).solution)
        .collect();
    assert_even(grids.iter().map(|grid| normal_form(grid.values())), 816);
    assert_even(grids.iter().map(|grid| &grid.values()[..6]), 720);
    assert_even(
        grids
            .iter()
            .map(|grid| [0, 6, 12, 18, 24, 30].map(|cell| grid.values()[cell])),
        720,
    );
}

/// If the mask moved with the grid, the blanks would tell where the pattern's fixed cells went.
#[test]
fn the_blanks_hold_what_those_cells_hold_in_any_grid() {
    let mut rng = rng();
    let equal_pairs = |grid: &Grid, mask: u64| -> usize {
        let blanks = (0..36).filter(|cell| mask >> cell & 1 == 1);
        let values = blanks.map(|cell| grid.values()[cell]);
        tally(values)
            .values()
            .map(|count| count * (count - 1) / 2)
            .sum()
    };
    let (mut own, mut other) = (0, 0);
    for grid in GRIDS.iter().step_by(3) {
        let sudoku = generate(8, &mut rng);
        own += equal_pairs(&sudoku.solution, sudoku.mask);
        other += equal_pairs(grid, sudoku.mask);
    }
    assert!(
        own.abs_diff(other) < other / 100,
        "{own} equal pairs against {other}"
    );
}

/// Rearranging a mask changes nothing here, since it maps the set of all grids onto itself.
#[test]
fn the_best_blind_guess_passes_less_than_1_in_20_000() {
    let weakest = MASKS.map(|masks| masks.map(best_guess).into_iter().min().unwrap());
    assert_eq!(
        weakest,
        [36_155, 106_821, 195_840, 331_776, 640_930, 1_084_652]
    );
}
