//! Paints symbols that are drawn in one ink.

use std::sync::LazyLock;

use image::GrayImage;
use rand::{Rng, RngExt};

use super::{
    Distortion, PICTURE, SQUARE,
    canvas::{Canvas, INK, TINT, TONES},
    glyph::Glyph,
    layout::Layout,
    pose::Pose,
    tile::Tile,
};

/// A glyph is made when it is first drawn, which keeps start-up quick and an idle service small.
type LazyGlyph = LazyLock<Glyph, Box<dyn FnOnce() -> Glyph + Send>>;

pub struct InkArt {
    /// For each symbol, its faces. The strip shows the first.
    symbols: Vec<Vec<LazyGlyph>>,
}

impl InkArt {
    /// Takes each symbol's faces as squares of coverage.
    pub fn new(symbols: Vec<Vec<GrayImage>>) -> Self {
        let lazy = |face: GrayImage| LazyGlyph::new(Box::new(move || Glyph::new(&face)));
        let faces = |faces: Vec<GrayImage>| faces.into_iter().map(lazy).collect();
        Self {
            symbols: symbols.into_iter().map(faces).collect(),
        }
    }

    pub fn picture(
        &self,
        layout: &Layout,
        chosen: &[usize],
        distortion: Distortion,
        rng: &mut dyn Rng,
    ) -> Vec<u8> {
        let mut canvas = Canvas::new(PICTURE, PICTURE, 2);
        for cell in &layout.blanks {
            Tile::filled(cell.side, TINT).stamp(&mut canvas, cell.x, cell.y);
        }
        for &(cell, value) in &layout.clues {
            let faces = &self.symbols[chosen[usize::from(value) - 1]];
            let tile = match distortion.sway() {
                None => plain(&faces[0], &Pose::straight(cell.side), cell.side),
                Some(sway) => {
                    let glyph = &faces[rng.random_range(..faces.len())];
                    let pose = Pose::random(sway, &glyph.hull, cell.side, 6.0, rng);
                    plain(glyph, &pose, cell.side)
                }
            };
            tile.stamp(&mut canvas, cell.x, cell.y);
        }
        canvas.to_png(&TONES, &[])
    }

    pub fn strip(&self, chosen: &[usize]) -> Vec<u8> {
        let mut canvas = Canvas::new(chosen.len() * SQUARE, SQUARE, 2);
        for (place, &symbol) in chosen.iter().enumerate() {
            let tile = plain(&self.symbols[symbol][0], &Pose::straight(SQUARE), SQUARE);
            tile.stamp(&mut canvas, place * SQUARE, 0);
        }
        // On white, these opacities of ink give the picture's tones.
        let ink = TONES[usize::from(INK)];
        let darkness = |tone: [u8; 3]| u32::from(255 - tone[1]);
        let opacity = TONES.map(|tone| (255 * darkness(tone) / darkness(ink)) as u8);
        canvas.to_png(&[ink; 4], &opacity)
    }
}

fn plain(glyph: &Glyph, pose: &Pose, side: usize) -> Tile {
    let mut tile = Tile::new(side);
    let depth = |x, y| [glyph.depth(pose.source(x, y)) * pose.scale];
    tile.paint(&pose.area, depth, |[depth]| depth);
    tile
}
