//! The layout of a sudoku: its grid fills the picture.

use super::{Cell, GAP, Layout, MARGIN};
use crate::puzzle::kinds::sudoku::SudokuBoard;
use crate::render::sizes::PICTURE;

pub fn layout(board: &SudokuBoard, clues: &[u8]) -> Layout {
    let size = board.size;
    let pitch = (PICTURE - 2 * MARGIN + GAP) / size;
    let cell = |number: usize| Cell {
        x: MARGIN + pitch * (number % size),
        y: MARGIN + pitch * (number / size),
        side: pitch - GAP,
    };
    let [rows, columns] = board.box_shape.map(usize::from);
    let frame = |number: usize| {
        let first = cell(number / rows * rows * size + number % rows * columns);
        (
            [first.x, first.y],
            [columns, rows].map(|cells| cells * pitch - GAP),
        )
    };
    let shown = (0..size * size).filter(|number| !board.blanks.contains(number));
    Layout {
        symbols: size,
        clues: shown.map(cell).zip(clues.iter().copied()).collect(),
        blanks: board.blanks.iter().copied().map(cell).collect(),
        boxes: (0..size).map(frame).collect(),
        has_picker: true,
    }
}
