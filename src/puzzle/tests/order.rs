use std::collections::{HashMap, HashSet};

use super::{House, Rules, cells_of, rng, sudoku_board};
use crate::puzzle::grid::{Grid, Shape};
use crate::puzzle::kinds::sudoku::Sudoku;
use crate::puzzle::kinds::{sudoku4, sudoku6};
use crate::puzzle::{Kind, Puzzle};

/// The blanks as a visitor gets them.
fn order_of(solution: Grid, mask: u64) -> Vec<usize> {
    let puzzle = Puzzle::from(Sudoku { solution, mask });
    sudoku_board(&puzzle).blanks.clone()
}

#[track_caller]
fn assert_easiest_first(rules: &Rules, order: &[usize]) {
    for done in 0..order.len() {
        let empty = &order[done..];
        let easiest = empty.iter().filter_map(|&cell| rules.last_of(cell, empty));
        let step = rules.last_of(empty[0], empty);
        assert_eq!(step, easiest.min(), "step {done} of {order:?}");
        if step.is_none() {
            let empty_peers = |&cell: &usize| {
                let is_peer = |other: &&usize| rules.peers[cell].contains(other);
                empty.iter().filter(is_peer).count()
            };
            let fewest = empty.iter().map(empty_peers).min();
            assert_eq!(Some(empty_peers(&empty[0])), fewest, "{order:?}");
        }
    }
}

#[test]
fn a_4x4_takes_lines_up_to_7_blanks_a_box_at_8_and_the_rules_beyond() {
    let rules = Rules::new([2, 2]);
    for count in sudoku4::SPEC.blanks.clone().unwrap() {
        for &mask in &sudoku4::MASKS[usize::from(count)] {
            let mut order = order_of(sudoku4::PATTERNS[0], mask.into());
            assert_easiest_first(&rules, &order);

            let steps = rules.steps(&order);
            assert_eq!(steps.contains(&None), count > 8, "{order:?}");
            if count <= 8 {
                assert_eq!(steps.contains(&Some(House::Box)), count == 8, "{order:?}");
            }
            order.sort_unstable();
            assert_eq!(order, cells_of(mask));
        }
    }
}

/// Rearranging a mask maps rows to rows, columns to columns and boxes to boxes.
#[test]
fn a_6x6_takes_only_lines_but_for_one_box_at_12_blanks() {
    let (rules, mut rng) = (Rules::new([2, 3]), rng());
    for (masks, count) in sudoku6::MASKS.iter().zip(7..) {
        let listed = masks.iter().map(|cells| {
            let mask = cells.iter().map(|cell| 1 << cell).sum();
            order_of(sudoku6::PATTERNS[0], mask)
        });
        let rearranged = (0..100).map(|_| {
            let puzzle = Kind::Sudoku6.generate(count, &mut rng);
            sudoku_board(&puzzle).blanks.clone()
        });
        for order in listed.chain(rearranged) {
            assert_eq!(order.len(), usize::from(count));
            assert_easiest_first(&rules, &order);

            let steps = rules.steps(&order);
            let boxes = steps.iter().filter(|&&step| step == Some(House::Box));
            assert!(!steps.contains(&None), "{order:?}");
            assert_eq!(boxes.count(), usize::from(count == 12), "{order:?}");
        }
    }
}

#[test]
fn all_grids_get_the_same_order_for_a_mask() {
    let four = Rules::new([2, 2]).solutions(&[0; 16]).into_iter();
    let four: Vec<_> = four
        .map(|values| Grid::empty(Shape::FOUR).with((0..).zip(values)))
        .collect();
    let mut rng = rng();
    let six: Vec<_> = (0..288)
        .map(|_| sudoku6::generate(8, &mut rng).solution)
        .collect();
    for (kind, grids) in [(Kind::Sudoku, four), (Kind::Sudoku6, six)] {
        for count in kind.spec().blanks.clone().unwrap() {
            for _ in 0..10 {
                let puzzle = kind.generate(count, &mut rng);
                let order = &sudoku_board(&puzzle).blanks;
                let mask = order.iter().map(|cell| 1 << cell).sum();
                assert!(grids.iter().all(|&grid| order_of(grid, mask) == *order));
            }
        }
    }
}

#[test]
fn any_of_288_answers_can_follow_each_list_of_blanks() {
    let (mut answers, mut rng) = (HashMap::<_, HashSet<_>>::new(), rng());
    for _ in 0..150_000 {
        let puzzle = Kind::Sudoku.generate(5, &mut rng);
        let order = sudoku_board(&puzzle).blanks.clone();
        let seen = answers.entry(order).or_default();
        seen.insert(puzzle.answer.to_bytes());
    }
    assert_eq!(answers.len(), 32);
    assert!(answers.values().all(|seen| seen.len() == 288));
}
