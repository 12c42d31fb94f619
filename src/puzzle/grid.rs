//! A sudoku grid of any box shape up to 9×9, and the moves that keep it valid.

use std::array;

use rand::{Rng, seq::SliceRandom};

pub const MAX_SIZE: usize = 9;
pub const MAX_CELLS: usize = MAX_SIZE * MAX_SIZE;

/// The rows and columns of one box. Everything else about a grid follows from them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Shape {
    pub rows: u8,
    pub columns: u8,
}

impl Shape {
    pub const FOUR: Self = Self {
        rows: 2,
        columns: 2,
    };
    pub const SIX: Self = Self {
        rows: 2,
        columns: 3,
    };
    pub const NINE: Self = Self {
        rows: 3,
        columns: 3,
    };

    pub fn size(self) -> usize {
        usize::from(self.rows * self.columns)
    }

    pub fn cells(self) -> usize {
        self.size() * self.size()
    }

    /// The houses of a cell: its row, column and box. Rows are numbered first, then columns, then boxes.
    pub fn houses(self, cell: usize) -> [usize; 3] {
        let size = self.size();
        let (row, column) = (cell / size, cell % size);
        let (height, width) = (usize::from(self.rows), usize::from(self.columns));
        [
            row,
            size + column,
            2 * size + row / height * height + column / width,
        ]
    }
}

impl From<Shape> for [u8; 2] {
    fn from(shape: Shape) -> Self {
        [shape.rows, shape.columns]
    }
}

/// Values from 1, row by row; 0 is an empty cell.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Grid {
    shape: Shape,
    values: [u8; MAX_CELLS],
}

impl Grid {
    pub fn empty(shape: Shape) -> Self {
        Self {
            shape,
            values: [0; MAX_CELLS],
        }
    }

    pub fn shape(&self) -> Shape {
        self.shape
    }

    pub fn values(&self) -> &[u8] {
        &self.values[..self.shape.cells()]
    }

    pub fn set(&mut self, cell: usize, value: u8) {
        self.values[cell] = value;
    }

    /// This grid with more `(cell, value)` pairs written into it.
    pub fn with(mut self, cells: impl IntoIterator<Item = (usize, u8)>) -> Self {
        for (cell, value) in cells {
            self.set(cell, value);
        }
        self
    }

    /// This grid under a random permutation of its symbols.
    pub fn relabelled(mut self, rng: &mut (impl Rng + ?Sized)) -> Self {
        let mut labels: [u8; MAX_SIZE + 1] = array::from_fn(|value| value as u8);
        labels[1..=self.shape.size()].shuffle(rng);
        for value in &mut self.values[..self.shape.cells()] {
            *value = labels[usize::from(*value)];
        }
        self
    }

    pub fn rearranged(&self, by: &Rearrangement) -> Self {
        let values = self.values().iter().enumerate();
        Self::empty(self.shape).with(values.map(|(cell, &value)| (by.apply(cell), value)))
    }
}

/// A permutation of rows and one of columns that take boxes to boxes.
pub struct Rearrangement {
    size: usize,
    rows: [usize; MAX_SIZE],
    columns: [usize; MAX_SIZE],
}

impl Rearrangement {
    /// Every rearrangement is equally likely.
    pub fn random(shape: Shape, rng: &mut (impl Rng + ?Sized)) -> Self {
        let size = shape.size();
        Self {
            size,
            rows: shuffle_lines(size, shape.rows.into(), rng),
            columns: shuffle_lines(size, shape.columns.into(), rng),
        }
    }

    pub fn apply(&self, cell: usize) -> usize {
        self.rows[cell / self.size] * self.size + self.columns[cell % self.size]
    }
}

/// Shuffles the bands of `width` lines, and the lines within each.
fn shuffle_lines(size: usize, width: usize, rng: &mut (impl Rng + ?Sized)) -> [usize; MAX_SIZE] {
    let mut bands: [usize; MAX_SIZE] = array::from_fn(|band| band);
    bands[..size / width].shuffle(rng);
    let mut lines = array::from_fn(|line| bands[line / width] * width + line % width);
    for band in lines[..size].chunks_mut(width) {
        band.shuffle(rng);
    }
    lines
}
