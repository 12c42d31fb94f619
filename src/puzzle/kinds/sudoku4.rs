//! The 4×4 sudoku.
//!
//! All 288 grids are equally likely, and the mask is drawn independently of the grid. Only masks
//! whose clues and whose blanks each determine any grid are used: the first makes the solution
//! unique, and the second gives the 288 grids 288 different answers.

use std::sync::LazyLock;

use rand::CryptoRng;
use rand::seq::IndexedRandom;

use super::spec::Spec;
use super::sudoku::Sudoku;
use crate::puzzle::grid::{Grid, Shape};
use crate::puzzle::order::{Step, solving_order};
use crate::puzzle::solver;

pub static SPEC: Spec = Spec {
    name: "sudoku",
    title: "4×4",
    symbols: 4,
    default_pack: "digits",
    blanks: Some(5..=10),
    default_blanks: 6,
    generate: |blanks, rng| generate(blanks, rng).into(),
};

/// The 12 grids whose first row is 1 2 3 4.
pub static PATTERNS: LazyLock<Vec<Grid>> =
    LazyLock::new(|| solver::solutions(&Grid::empty(Shape::FOUR).with((0..4).zip(1..))));

/// The usable masks, by their number of blanks.
pub static MASKS: LazyLock<[Vec<u16>; 17]> = LazyLock::new(|| {
    let determines = determining_sets();
    let mut masks = [const { Vec::new() }; 17];
    for mask in 0..=u16::MAX {
        if determines[usize::from(mask)] && determines[usize::from(!mask)] && is_easy_enough(mask) {
            masks[mask.count_ones() as usize].push(mask);
        }
    }
    masks
});

pub fn generate(blanks: u8, rng: &mut dyn CryptoRng) -> Sudoku {
    let pattern = PATTERNS.choose(rng).expect("there are patterns");
    let mask = MASKS[usize::from(blanks)]
        .choose(rng)
        .expect("every allowed number has masks");
    Sudoku {
        solution: pattern.relabelled(rng),
        mask: (*mask).into(),
    }
}

/// Are the mask's steps as easy as its number of blanks allows? Rows and columns alone solve no mask
/// of 8 blanks, and from 9 on every mask needs a deduction.
fn is_easy_enough(mask: u16) -> bool {
    let hardest = match mask.count_ones() {
        ..=7 => Step::LastInColumn,
        8 => Step::LastInBox,
        _ => return true,
    };
    solving_order(Shape::FOUR, mask.into()).all(|(step, _)| step <= hardest)
}

/// For each set of cells: is it true that no two grids agree on all of them?
fn determining_sets() -> Vec<bool> {
    let mut determines = vec![true; 1 << 16];
    // Relabelling both grids in the same way keeps the cells where they agree, so one can be a
    // pattern.
    for grid in solver::solutions(&Grid::empty(Shape::FOUR)) {
        for pattern in PATTERNS.iter().filter(|&pattern| *pattern != grid) {
            let pairs = grid.values().iter().zip(pattern.values());
            let agreed = pairs.rfold(0, |cells, (a, b)| cells << 1 | usize::from(a == b));
            rule_out(agreed, &mut determines);
        }
    }
    determines
}

/// Rules out a set of cells and all its subsets.
fn rule_out(cells: usize, determines: &mut [bool]) {
    if !std::mem::take(&mut determines[cells]) {
        return;
    }
    let mut rest = cells;
    while rest != 0 {
        rule_out(cells ^ 1 << rest.trailing_zeros(), determines);
        rest &= rest - 1;
    }
}
