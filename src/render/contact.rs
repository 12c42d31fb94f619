//! Contact sheets: many puzzles side by side, framed as the widget frames them.

use image::{ImageFormat, Rgb, RgbImage, imageops};
use imageproc::{drawing::draw_filled_rect_mut, rect::Rect};

use super::{
    PICTURE, Picture,
    layout::{Cell, GAP},
};
use crate::puzzle::Puzzle;

const PAGE: Rgb<u8> = Rgb([255; 3]);
const RULE: Rgb<u8> = Rgb([0xc5, 0xcc, 0xda]);
const BOX_RULE: Rgb<u8> = Rgb([0x5b, 0x65, 0x7c]);
const SPACE: u32 = 14;

/// Lays pictures out in rows, at their full size.
pub fn contact_sheet(rows: &[Vec<(Puzzle, Picture)>]) -> RgbImage {
    let pitch = PICTURE as u32 + SPACE;
    let columns = rows.iter().map(Vec::len).max().unwrap_or(0) as u32;
    let (width, height) = (SPACE + columns * pitch, SPACE + rows.len() as u32 * pitch);
    let mut sheet = RgbImage::from_pixel(width, height, PAGE);
    for (row, y) in rows.iter().zip(0..) {
        for ((puzzle, picture), x) in row.iter().zip(0..) {
            let [left, top] = [x, y].map(|place| i64::from(SPACE + place * pitch));
            imageops::replace(&mut sheet, &ruled(puzzle, picture), left, top);
        }
    }
    sheet
}

fn ruled(puzzle: &Puzzle, picture: &Picture) -> RgbImage {
    let mut image = image::load_from_memory_with_format(&picture.png, ImageFormat::Png)
        .expect("the renderer writes valid PNGs")
        .into_rgb8();
    let layout = super::layout(puzzle);
    let clues = layout.clues.iter().map(|(cell, _)| cell);
    for &Cell { x, y, side } in clues.chain(&layout.blanks) {
        frame(&mut image, [x, y], [side, side], RULE);
    }
    for &(corner, size) in &layout.boxes {
        frame(&mut image, corner, size, BOX_RULE);
    }
    image
}

/// Fills the gap around a rectangle.
fn frame(image: &mut RgbImage, [x, y]: [usize; 2], [width, height]: [usize; 2], colour: Rgb<u8>) {
    let sides = [
        [x - GAP, y - GAP, width + 2 * GAP, GAP],
        [x - GAP, y + height, width + 2 * GAP, GAP],
        [x - GAP, y, GAP, height],
        [x + width, y, GAP, height],
    ];
    for [x, y, width, height] in sides {
        let side = Rect::at(x as i32, y as i32).of_size(width as u32, height as u32);
        draw_filled_rect_mut(image, side, colour);
    }
}
