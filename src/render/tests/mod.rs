//! Pictures are judged as a browser would see them: through the `png` crate's decoder.

mod encoding;
mod flaws;
mod formats;
mod legibility;
mod pictures;
mod sheets;

use std::sync::Arc;

use image::{RgbImage, RgbaImage};
use rand::SeedableRng;
use rand::rngs::StdRng;

use super::layout::{Cell, Layout};
use super::{Distortion, Pack, Picture};
use crate::puzzle::Kind;

fn seeded() -> StdRng {
    StdRng::seed_from_u64(288)
}

fn built_in(name: &str) -> Arc<Pack> {
    Pack::built_in(name).unwrap()
}

struct Drawn {
    layout: Layout,
    picture: Picture,
    pixels: RgbImage,
}

impl Drawn {
    fn new(kind: Kind, pack: &Pack, level: Distortion, rng: &mut StdRng) -> Self {
        let puzzle = kind.generate(kind.spec().default_blanks, rng);
        let picture = pack.draw(&puzzle, level, rng);
        Self {
            layout: Layout::of(&puzzle),
            pixels: image::load_from_memory(&picture.png).unwrap().into_rgb8(),
            picture,
        }
    }

    fn cell(&self, Cell { x, y, side }: Cell) -> RgbImage {
        let rows = self.pixels.chunks(3 * 666).skip(y).take(side);
        let rows: Vec<&[u8]> = rows.map(|row| &row[3 * x..][..3 * side]).collect();
        RgbImage::from_raw(side as u32, side as u32, rows.concat()).unwrap()
    }

    fn clues(&self) -> impl Iterator<Item = RgbImage> {
        self.layout.clues.iter().map(|&(cell, _)| self.cell(cell))
    }

    fn strip(&self) -> RgbaImage {
        let png = self.picture.strip.as_ref().unwrap();
        image::load_from_memory(png).unwrap().into_rgba8()
    }

    /// The strip's square of a value, as it looks on white.
    fn candidate(&self, value: u8) -> RgbImage {
        let strip = self.strip();
        RgbImage::from_fn(160, 160, |x, y| {
            let [r, g, b, opacity] = strip[(160 * u32::from(value - 1) + x, y)].0;
            let on_white = |c: u8| 255 - (u32::from(255 - c) * u32::from(opacity) / 255) as u8;
            [r, g, b].map(on_white).into()
        })
    }
}
