//! Contact sheets: many puzzles side by side, framed as the widget frames them.

use std::collections::BTreeMap;

use image::{ImageFormat, Rgb, RgbImage, imageops};

use super::layout::{Cell, GAP, Layout};
use super::sizes::PICTURE;
use super::symbols::Picture;
use crate::puzzle::Puzzle;

const PAGE: Rgb<u8> = Rgb([255; 3]);
const CELL_LINE: Rgb<u8> = Rgb([0xc5, 0xcc, 0xda]);
const BOX_LINE: Rgb<u8> = Rgb([0x5b, 0x65, 0x7c]);
/// In CSS pixels: the side of a picture, and the space around it.
const SHOWN: u32 = PICTURE as u32 / 2;
const SPACE: u32 = 8;

/// Rows of pictures on one page.
pub struct ContactSheet {
    page: RgbImage,
    /// Device pixels for each CSS pixel: 1 or 2.
    density: u32,
}

impl ContactSheet {
    pub fn new(rows: u32, columns: u32, density: u32) -> Self {
        let [width, height] = [columns, rows].map(|count| density * Self::offset(count));
        let page = RgbImage::from_pixel(width, height, PAGE);
        Self { page, density }
    }

    fn offset(place: u32) -> u32 {
        SPACE + place * (SHOWN + SPACE)
    }

    pub fn add(&mut self, row: u32, column: u32, puzzle: &Puzzle, picture: &Picture) {
        let side = SHOWN * self.density;
        let shown = imageops::thumbnail(&with_grid_lines(puzzle, picture), side, side);
        let [x, y] = [column, row].map(|place| i64::from(self.density * Self::offset(place)));
        imageops::replace(&mut self.page, &shown, x, y);
    }

    /// Uses a palette if one holds all the colours, which makes the file a third of the size.
    pub fn to_png(&self) -> Result<Vec<u8>, png::EncodingError> {
        let mut palette = BTreeMap::new();
        let index = |pixel: &Rgb<u8>| {
            let next = palette.len();
            u8::try_from(*palette.entry(pixel.0).or_insert(next)).ok()
        };
        let indices: Option<Vec<u8>> = self.page.pixels().map(index).collect();

        let mut png = Vec::new();
        let mut encoder = png::Encoder::new(&mut png, self.page.width(), self.page.height());
        encoder.set_color(png::ColorType::Rgb);
        if indices.is_some() {
            let mut colours: Vec<[u8; 3]> = palette.keys().copied().collect();
            colours.sort_by_key(|colour| palette[colour]);
            encoder.set_color(png::ColorType::Indexed);
            encoder.set_palette(colours.into_flattened());
            encoder.set_filter(png::Filter::NoFilter);
        }
        let mut writer = encoder.write_header()?;
        writer.write_image_data(indices.as_deref().unwrap_or(&self.page))?;
        writer.finish()?;
        Ok(png)
    }
}

fn with_grid_lines(puzzle: &Puzzle, picture: &Picture) -> RgbImage {
    let mut image = image::load_from_memory_with_format(&picture.png, ImageFormat::Png)
        .expect("the renderer writes valid PNGs")
        .into_rgb8();
    let layout = Layout::of(puzzle);
    let clues = layout.clues.iter().map(|(cell, _)| cell);
    for &Cell { x, y, side } in clues.chain(&layout.blanks) {
        frame(&mut image, [x, y], [side, side], CELL_LINE);
    }
    for &(corner, size) in &layout.boxes {
        frame(&mut image, corner, size, BOX_LINE);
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
        let side = RgbImage::from_pixel(width as u32, height as u32, colour);
        imageops::replace(image, &side, x as i64, y as i64);
    }
}
