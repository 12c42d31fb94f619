//! A puzzle as the fields of a plain form, and those fields as an answer.

use minijinja::{Value, context};

use super::language::Language;
use crate::flow::DrawnPuzzle;
use crate::policy::site::Site;
use crate::puzzle::{Answer, Board};
use crate::render::SQUARE;

/// What form.html needs to show a puzzle.
pub fn values(puzzle: &DrawnPuzzle, site: &Site, language: &Language) -> Value {
    let label = |row: usize, column: usize| {
        let in_row = language.text_with("cell", "row", row + 1);
        in_row.replace("{column}", &(column + 1).to_string())
    };
    let (rows, symbols) = match &puzzle.board {
        Board::Sudoku(board) => {
            let [box_rows, box_columns] = board.box_shape.map(usize::from);
            let cell = |row, column| {
                let number = row * board.size + column;
                let label = board.blanks.contains(&number).then(|| label(row, column));
                context! { number, label, starts_box => column % box_columns == 0 }
            };
            let row = |row| {
                let cells = Value::from_iter((0..board.size).map(|column| cell(row, column)));
                context! { cells, starts_box => row % box_rows == 0 }
            };
            (Value::from_iter((0..board.size).map(row)), board.size)
        }
        Board::Match(board) => {
            let tile = |row, column| {
                let number = row * board.columns + column;
                context! { number, label => label(row, column), starts_box => false }
            };
            let row = |row| {
                let cells = Value::from_iter((0..board.columns).map(|column| tile(row, column)));
                context! { cells, starts_box => row == 0 }
            };
            let sample = context! { cells => Vec::<Value>::new(), starts_box => false };
            let rows = [sample].into_iter().chain((0..board.rows).map(row));
            (Value::from_iter(rows), 0)
        }
    };
    let view_box = |index: usize| format!("{} 0 {SQUARE} {SQUARE}", index * SQUARE);
    // Escaping would turn each slash of the base64 into six bytes.
    let unescaped = |url: &str| Value::from_safe_string(url.into());
    context! {
        rows,
        symbols => Vec::from_iter((0..symbols).map(view_box)),
        image => unescaped(puzzle.image.as_str()),
        strip => puzzle.candidates.as_ref().map(|strip| unescaped(strip.as_str())),
        strip_size => [symbols * SQUARE, SQUARE],
        // A blank offers numbers, and the legend says which symbol each one stands for.
        needs_legend => site.symbols != ["digits"],
        monochrome => puzzle.monochrome,
    }
}

/// A picked tile is a field `tile`, and a blank is a field named by its cell. `None` fits no puzzle.
pub fn answer(form: &[u8]) -> Option<Answer> {
    let (mut tiles, mut cells) = (Vec::new(), Vec::new());
    for (name, value) in url::form_urlencoded::parse(form) {
        if name == "tile" {
            tiles.push(value.parse().ok()?);
        } else if let Ok(cell) = name.parse() {
            cells.push((cell, value.parse().ok()?));
        }
    }
    match tiles.is_empty() {
        true => Answer::from_cells(cells),
        false => Answer::from_tiles(tiles),
    }
}
