use std::collections::HashSet;
use std::sync::LazyLock;

use super::{House, Rules, assert_even, cells_of, rng, tally};
use crate::puzzle::kinds::sudoku4::{MASKS, PATTERNS, SPEC, generate};

const BASE: [u8; 16] = [1, 2, 3, 4, 3, 4, 1, 2, 2, 1, 4, 3, 4, 3, 2, 1];

static GRIDS: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| Rules::new([2, 2]).solutions(&[0; 16]));

/// Four bits a cell, so that `packed & spread(mask)` is what a grid has in the mask's cells.
fn pack(grid: &[u8]) -> u64 {
    grid.iter()
        .rfold(0, |bits, &value| bits << 4 | u64::from(value))
}

fn packed<'a>(grids: impl IntoIterator<Item = &'a Vec<u8>>) -> Vec<u64> {
    grids.into_iter().map(|grid| pack(grid)).collect()
}

fn spread(mask: u16) -> u64 {
    (0..16)
        .filter(|cell| mask >> cell & 1 == 1)
        .map(|cell| 0xf << (4 * cell))
        .sum()
}

fn masks_of(blanks: u32) -> impl Iterator<Item = u16> {
    (0..=u16::MAX).filter(move |mask| mask.count_ones() == blanks)
}

/// Gives a cell's new value.
type Move = fn(&[u8], usize) -> u8;

/// All that the moves can make of the base pattern.
fn reach(moves: &[Move]) -> HashSet<Vec<u8>> {
    let mut found = HashSet::new();
    let mut fresh = vec![BASE.to_vec()];
    while let Some(grid) = fresh.pop() {
        if found.insert(grid.clone()) {
            fresh.extend(
                moves
                    .iter()
                    .map(|step| (0..16).map(|cell| step(&grid, cell)).collect()),
            );
        }
    }
    found
}

const RELABEL: [Move; 2] = [
    |grid, cell| grid[cell] % 4 + 1,
    |grid, cell| [0, 2, 1, 3, 4][usize::from(grid[cell])],
];

/// Swap two rows, swap the bands, transpose. Together they also swap columns and stacks.
const REARRANGE: [Move; 3] = [
    |grid, cell| grid[if cell < 8 { cell ^ 4 } else { cell }],
    |grid, cell| grid[cell ^ 8],
    |grid, cell| grid[cell % 4 * 4 + cell / 4],
];

/// For each pair of grids, the cells in which they differ; only the smallest such sets are kept.
fn differences<'a>(grids: impl IntoIterator<Item = &'a Vec<u8>>) -> Vec<u16> {
    let mut all = HashSet::new();
    for a in grids {
        for b in GRIDS.iter().filter(|&b| b != a) {
            all.insert(
                (0..16)
                    .filter(|&cell| a[cell] != b[cell])
                    .map(|cell| 1 << cell)
                    .sum::<u16>(),
            );
        }
    }
    let is_smallest = |&set: &u16| all.iter().all(|&other| other == set || other & !set != 0);
    all.iter().copied().filter(is_smallest).collect()
}

/// Does hiding these cells leave a second solution?
fn is_ambiguous(differences: &[u16], mask: u16) -> bool {
    differences.iter().any(|&cells| cells & !mask == 0)
}

/// How many of the grids the best guess at the mask's cells would pass.
fn best_guess(grids: &[u64], mask: u16) -> usize {
    let cells = spread(mask);
    let mut answers: Vec<u64> = grids.iter().map(|grid| grid & cells).collect();
    answers.sort_unstable();
    answers
        .chunk_by(|a, b| a == b)
        .map(<[u64]>::len)
        .max()
        .unwrap_or(0)
}

#[test]
fn there_are_288_grids_and_one_pattern_reaches_few() {
    assert_eq!(GRIDS.len(), 288);
    assert_eq!(reach(&RELABEL).len(), 24);
    assert_eq!(reach(&[&RELABEL[..], &REARRANGE].concat()).len(), 96);
}

#[test]
fn one_pattern_with_seven_random_draws_would_be_unfair_and_guessable() {
    let grids = packed(&reach(&RELABEL));
    let differences = differences([&BASE.to_vec()]);
    // The sequences of seven draws that hit exactly k given cells.
    let mut sequences = [1.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    for _ in 0..7 {
        sequences =
            std::array::from_fn(|k| k as f64 * (sequences[k] + sequences[k.saturating_sub(1)]));
    }
    let (mut ambiguous, mut guessed) = (0.0, 0.0);
    for mask in (1..=7).flat_map(masks_of) {
        let percent = 100.0 * sequences[mask.count_ones() as usize] / 16f64.powi(7);
        ambiguous += percent * f64::from(is_ambiguous(&differences, mask));
        guessed += percent * best_guess(&grids, mask) as f64 / 24.0;
    }
    assert_eq!(format!("{ambiguous:.2}% {guessed:.1}%"), "6.87% 4.4%");
}

#[test]
fn any_mask_with_one_solution_would_let_1_guess_in_113_pass() {
    let grids: Vec<_> = GRIDS
        .iter()
        .map(|grid| (pack(grid), differences([grid])))
        .collect();
    let (mut puzzles, mut guessed) = (0, 0);
    for mask in masks_of(6) {
        let fair = grids
            .iter()
            .filter(|(_, differences)| !is_ambiguous(differences, mask));
        let fair: Vec<u64> = fair.map(|&(grid, _)| grid).collect();
        puzzles += fair.len();
        guessed += best_guess(&fair, mask);
    }
    assert_eq!((puzzles as f64 / guessed as f64).round(), 113.0);
}

#[test]
fn the_masks_are_the_easiest_whose_clues_and_blanks_both_fix_the_grid() {
    let (rules, differences) = (Rules::new([2, 2]), differences(&*GRIDS));
    let mut counts = Vec::new();
    for blanks in SPEC.blanks.clone().unwrap() {
        let fair: Vec<_> = masks_of(blanks.into())
            .filter(|&mask| !is_ambiguous(&differences, mask) && !is_ambiguous(&differences, !mask))
            .collect();
        let solved_by = |houses: &[House]| -> Vec<u16> {
            let is_solved = |&mask: &u16| rules.can_fill_by(houses, cells_of(mask));
            fair.iter().copied().filter(is_solved).collect()
        };
        let by_lines = solved_by(&[House::Row, House::Column]);
        let with_boxes = solved_by(&[House::Row, House::Column, House::Box]);
        let sets = [by_lines, with_boxes, fair];
        let easiest = sets.iter().find(|masks| !masks.is_empty());
        assert_eq!(Some(&MASKS[usize::from(blanks)]), easiest);
        counts.push(sets.map(|masks| masks.len()));
    }
    assert_eq!(
        counts,
        [
            [32, 32, 32],
            [480, 480, 520],
            [1152, 1792, 2128],
            [0, 2272, 3514],
            [0, 0, 2128],
            [0, 0, 520],
        ]
    );
}

#[test]
fn every_mask_leaves_one_solution_and_lets_1_guess_in_288_pass() {
    let grids = packed(&*GRIDS);
    for &mask in MASKS.iter().flatten() {
        assert_eq!(best_guess(&grids, mask), 1, "two grids have one answer");
        assert_eq!(
            best_guess(&grids, !mask),
            1,
            "two grids have the same clues"
        );
    }
}

#[test]
fn twelve_patterns_stand_for_24_grids_each() {
    let patterns = tally(
        GRIDS
            .iter()
            .map(|grid| super::first_seen_first(grid.iter().copied())),
    );
    assert_eq!((PATTERNS.len(), patterns.len()), (12, 12));
    assert!(
        PATTERNS
            .iter()
            .all(|pattern| patterns[pattern.values()] == 24)
    );
}

#[test]
fn every_pair_of_grid_and_mask_is_equally_likely() {
    let mut rng = rng();
    let draws = (0..150_000).map(|_| generate(5, &mut rng));
    assert_even(
        draws.map(|sudoku| (pack(sudoku.solution.values()), sudoku.mask)),
        288 * 32,
    );
}
