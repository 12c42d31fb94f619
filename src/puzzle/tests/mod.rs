//! The figures are counted with the plain helpers below, which share no code with the solver.

mod answer;
mod matching;
mod order;
mod practice;
mod sudoku4;
mod sudoku6;

use std::{collections::HashMap, hash::Hash};

use rand::{SeedableRng, rngs::StdRng};

use super::SudokuBoard;
use super::{Board, Kind, Puzzle};

fn rng() -> StdRng {
    StdRng::seed_from_u64(288)
}

fn sudoku_board(puzzle: &Puzzle) -> &SudokuBoard {
    match &puzzle.board {
        Board::Sudoku(board) => board,
        _ => panic!("not a sudoku"),
    }
}

/// What a visitor sees: the clues, and 0 for a blank.
fn shown(puzzle: &Puzzle) -> Vec<u8> {
    let (board, mut clues) = (sudoku_board(puzzle), puzzle.clues.iter());
    let value = |cell| match board.blanks.contains(&cell) {
        true => 0,
        false => *clues.next().unwrap(),
    };
    (0..board.size.pow(2)).map(value).collect()
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum House {
    Row,
    Column,
    Box,
}

/// The rules of sudoku for one box shape.
struct Rules {
    size: usize,
    /// A row, a column and a box, then the next three.
    houses: Vec<Vec<usize>>,
    peers: Vec<Vec<usize>>,
}

impl Rules {
    fn new([height, width]: [u8; 2]) -> Self {
        let (height, width) = (usize::from(height), usize::from(width));
        let size = height * width;
        let rectangle = |top: usize, left: usize, rows: usize, columns: usize| -> Vec<usize> {
            (0..size)
                .map(|i| (top + i % rows) * size + left + i / rows % columns)
                .collect()
        };
        let houses: Vec<_> = (0..size)
            .flat_map(|i| {
                let block = rectangle(i % width * height, i / width * width, height, width);
                [rectangle(i, 0, 1, size), rectangle(0, i, size, 1), block]
            })
            .collect();
        let peers = (0..size * size)
            .map(|cell| {
                let around = houses.iter().filter(|house| house.contains(&cell));
                around
                    .flatten()
                    .copied()
                    .filter(|&peer| peer != cell)
                    .collect()
            })
            .collect();
        Self {
            size,
            houses,
            peers,
        }
    }

    fn candidates(&self, values: &[u8], cell: usize) -> impl Iterator<Item = u8> + use<> {
        let mut taken = 0u16;
        for &peer in &self.peers[cell] {
            taken |= 1 << values[peer];
        }
        (1..=self.size as u8).filter(move |value| taken >> value & 1 == 0)
    }

    /// Every completion, by trying each value in the cell with the fewest.
    fn solutions(&self, values: &[u8]) -> Vec<Vec<u8>> {
        let empty = (0..values.len()).filter(|&cell| values[cell] == 0);
        let Some(cell) = empty.min_by_key(|&cell| self.candidates(values, cell).count()) else {
            return vec![values.to_vec()];
        };
        let mut next = values.to_vec();
        self.candidates(values, cell)
            .flat_map(|value| {
                next[cell] = value;
                self.solutions(&next)
            })
            .collect()
    }

    /// Fills in cells with one candidate, and values with one place in a house, while there are any.
    fn fill_singles(&self, mut values: Vec<u8>) -> Vec<u8> {
        loop {
            let before = values.clone();
            for house in &self.houses {
                let open = house.iter().filter(|&&cell| values[cell] == 0);
                let moves: Vec<_> = open
                    .flat_map(|&cell| {
                        self.candidates(&values, cell)
                            .map(move |value| (cell, value))
                    })
                    .collect();
                for &(cell, value) in &moves {
                    let in_cell = moves.iter().filter(|other| other.0 == cell).count();
                    let of_value = moves.iter().filter(|other| other.1 == value).count();
                    if in_cell == 1 || of_value == 1 {
                        values[cell] = value;
                    }
                }
            }
            if values == before {
                return values;
            }
        }
    }

    /// The first of its row, column and box in which no other cell is empty.
    fn last_of(&self, cell: usize, empty: &[usize]) -> Option<House> {
        let kinds = [House::Row, House::Column, House::Box].into_iter().cycle();
        let is_last = |house: &[usize]| {
            house.contains(&cell) && empty.iter().filter(|cell| house.contains(cell)).count() == 1
        };
        let found = kinds.zip(&self.houses).filter(|(_, house)| is_last(house));
        found.map(|(kind, _)| kind).min()
    }

    /// What [`Self::last_of`] says of each cell, if they are filled in this order.
    fn steps(&self, order: &[usize]) -> Vec<Option<House>> {
        (0..order.len())
            .map(|done| self.last_of(order[done], &order[done..]))
            .collect()
    }

    /// Can each cell be filled, in some order, as the last of one of these houses? Filling a cell
    /// never spoils another, so there is no need to backtrack.
    fn can_fill_by(&self, houses: &[House], mut empty: Vec<usize>) -> bool {
        while let Some(place) = empty.iter().position(|&cell| {
            self.last_of(cell, &empty)
                .is_some_and(|house| houses.contains(&house))
        }) {
            empty.swap_remove(place);
        }
        empty.is_empty()
    }

    fn is_solved(&self, values: &[u8]) -> bool {
        (0..self.size.pow(2)).all(|cell| self.candidates(values, cell).eq([values[cell]]))
    }
}

fn cells_of(mask: impl Into<u64>) -> Vec<usize> {
    let mask = mask.into();
    (0..64).filter(|cell| mask >> cell & 1 == 1).collect()
}

/// Relabels values in the order of their first appearance.
fn first_seen_first(values: impl IntoIterator<Item = u8>) -> Vec<u8> {
    let (mut labels, mut used) = ([0; 10], 0);
    let label = |value: u8| {
        if labels[usize::from(value)] == 0 {
            used += 1;
            labels[usize::from(value)] = used;
        }
        labels[usize::from(value)]
    };
    values.into_iter().map(label).collect()
}

fn tally<T: Hash + Eq>(items: impl IntoIterator<Item = T>) -> HashMap<T, usize> {
    let mut counts = HashMap::new();
    for item in items {
        *counts.entry(item).or_default() += 1;
    }
    counts
}

/// Every one of the outcomes occurs, and χ² is within five standard deviations of an even spread's.
#[track_caller]
fn assert_even<T: Hash + Eq>(draws: impl IntoIterator<Item = T>, outcomes: usize) {
    let counts = tally(draws);
    assert_eq!(counts.len(), outcomes);
    let expected = counts.values().sum::<usize>() as f64 / outcomes as f64;
    let chi_squared: f64 = counts
        .values()
        .map(|&n| (n as f64 - expected).powi(2) / expected)
        .sum();
    let freedom = (outcomes - 1) as f64;
    assert!(
        chi_squared < freedom + 5.0 * (2.0 * freedom).sqrt(),
        "χ² is {chi_squared} for {outcomes} outcomes"
    );
}

#[test]
fn a_kind_is_parsed_from_its_name() {
    for &kind in Kind::ALL {
        assert_eq!(kind.name().parse::<Kind>().unwrap(), kind);
    }
    let error = "chess".parse::<Kind>().unwrap_err();
    assert!(error.starts_with(r#"unknown puzzle "chess": use one of sudoku, sudoku6, match"#));
}

#[test]
fn blanks_out_of_range_count_as_the_nearest_allowed() {
    for (kind, asked, given) in [
        (Kind::Sudoku, 0, 5),
        (Kind::Sudoku, 255, 10),
        (Kind::Sudoku6, 0, 7),
        (Kind::Sudoku6, 255, 12),
    ] {
        let puzzle = kind.generate(asked, &mut rng());
        assert_eq!(sudoku_board(&puzzle).blanks.len(), given);
    }
}

#[test]
fn singles_solve_every_sudoku_to_its_stored_answer() {
    let mut rng = rng();
    for (kind, box_shape) in [(Kind::Sudoku, [2, 2]), (Kind::Sudoku6, [2, 3])] {
        let rules = Rules::new(box_shape);
        for count in kind.spec().blanks.clone().unwrap() {
            for _ in 0..100 {
                let sudoku = kind.generate(count, &mut rng);
                let blanks = &sudoku_board(&sudoku).blanks;
                assert_eq!(sudoku_board(&sudoku).box_shape, box_shape);
                assert_eq!(blanks.len(), usize::from(count));

                let solved = rules.fill_singles(shown(&sudoku));
                assert!(rules.is_solved(&solved));
                let cells = blanks
                    .iter()
                    .map(|&cell| (cell as u64, solved[cell].into()));
                assert_eq!(super::Answer::from_cells(cells), Some(sudoku.answer));
            }
        }
    }
}
