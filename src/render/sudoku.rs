//! The layout of a sudoku: its grid fills the picture.

use super::{
    PICTURE,
    layout::{Cell, GAP, Layout, MARGIN},
};
use crate::puzzle::Sudoku;

pub fn layout(sudoku: &Sudoku) -> Layout {
    let size = sudoku.size();
    let pitch = (PICTURE - 2 * MARGIN + GAP) / size;
    let cell = |number: usize| Cell {
        x: MARGIN + pitch * (number % size),
        y: MARGIN + pitch * (number / size),
        side: pitch - GAP,
    };
    let [rows, columns] = sudoku.box_shape().map(usize::from);
    let frame = |number: usize| {
        let first = cell(number / rows * rows * size + number % rows * columns);
        (
            [first.x, first.y],
            [columns, rows].map(|cells| cells * pitch - GAP),
        )
    };
    Layout {
        symbols: size,
        clues: sudoku.clues().map(|(n, value)| (cell(n), value)).collect(),
        blanks: sudoku.blanks().iter().map(|&n| cell(n.into())).collect(),
        boxes: (0..size).map(frame).collect(),
        has_picker: true,
    }
}
