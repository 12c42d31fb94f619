//! Paints symbols that are drawn in one ink.

use std::sync::{LazyLock, OnceLock};

use image::GrayImage;
use rand::Rng;
use rand::seq::IndexedRandom;

use super::tones::{INK, TINT, TONES};
use super::{Distortion, normal, strong};
use crate::render::layout::Layout;
use crate::render::png::{Canvas, Codebook};
use crate::render::raster::{Glyph, Pose, Tile};
use crate::render::sizes::{PICTURE, SQUARE};

/// Finer strokes, in pixels of the sheet, would break up even when drawn straight.
const THINNEST_STROKE: f32 = 4.5;

/// A glyph is made when it is first drawn, which keeps start-up quick and an idle service small.
type LazyGlyph = LazyLock<Glyph, Box<dyn FnOnce() -> Glyph + Send>>;

pub struct InkPainter {
    symbols: Vec<Symbol>,
    /// No symbol has fine detail, so they may be outlined and made heavier.
    is_simple: bool,
    /// A codebook for each level, fitted to its first picture. The later ones are alike enough.
    /// A codebook depends on that picture's pixels alone, so it tells nothing of a later answer.
    codebooks: [OnceLock<Box<Codebook>>; Distortion::ALL.len()],
}

struct Symbol {
    faces: Vec<LazyGlyph>,
    square: OnceLock<Tile>,
}

impl InkPainter {
    /// Takes each symbol in one or more typefaces, with 255 for full ink. The strip shows the first.
    pub fn new(symbols: Vec<Vec<GrayImage>>, is_simple: bool) -> Self {
        let symbols = symbols.into_iter().map(Symbol::new).collect();
        Self {
            symbols,
            is_simple,
            codebooks: Default::default(),
        }
    }

    pub fn picture(
        &self,
        layout: &Layout,
        chosen: &[usize],
        distortion: Distortion,
        rng: &mut dyn Rng,
    ) -> Vec<u8> {
        let new_canvas = || Canvas::new(PICTURE, PICTURE, 2);
        let mut canvas = new_canvas();
        let mut blank = None;
        for cell in &layout.blanks {
            blank
                .get_or_insert_with(|| Tile::filled(cell.side, TINT))
                .blit(&mut canvas, cell.x, cell.y);
        }
        let mut symbols = None;
        for &(cell, value) in &layout.clues {
            let tile = &mut self.symbol(chosen[usize::from(value) - 1], cell.side, distortion, rng);
            if distortion != Distortion::Off {
                normal::hairline(tile, rng);
            }
            if distortion == Distortion::Strong {
                tile.blit(symbols.get_or_insert_with(new_canvas), cell.x, cell.y);
                *tile = strong::background(cell.side, rng);
            }
            tile.blit(&mut canvas, cell.x, cell.y);
        }
        let (canvas, palette) = match symbols {
            Some(symbols) => strong::compose(symbols, canvas),
            None => (canvas, TONES.to_vec()),
        };
        let fit = || Box::new(canvas.fit_codebook());
        canvas.to_png(
            &palette,
            &[],
            self.codebooks[distortion as usize].get_or_init(fit),
        )
    }

    /// One symbol, without clutter.
    pub fn symbol(&self, number: usize, side: usize, level: Distortion, rng: &mut dyn Rng) -> Tile {
        let symbol = &self.symbols[number];
        match level {
            Distortion::Off => symbol.straight(side),
            Distortion::Normal => normal::symbol(symbol.any_face(rng), self.is_simple, side, rng),
            Distortion::Strong => strong::symbol(symbol.any_face(rng), self.is_simple, side, rng),
        }
    }

    pub fn strip(&self, chosen: &[usize]) -> Vec<u8> {
        let mut canvas = Canvas::new(chosen.len() * SQUARE, SQUARE, 2);
        for (place, &symbol) in chosen.iter().enumerate() {
            let symbol = &self.symbols[symbol];
            let square = symbol.square.get_or_init(|| symbol.straight(SQUARE));
            square.blit(&mut canvas, place * SQUARE, 0);
        }
        // On white, these opacities of ink give the picture's tones.
        let ink = TONES[usize::from(INK)];
        let darkness = |tone: [u8; 3]| u32::from(255 - tone[1]);
        let opacity = TONES.map(|tone| (255 * darkness(tone) / darkness(ink)) as u8);
        canvas.to_png(&[ink; 4], &opacity, &canvas.fit_codebook())
    }
}

impl Symbol {
    fn new(faces: Vec<GrayImage>) -> Self {
        let lazy = |face: GrayImage| LazyGlyph::new(Box::new(move || Glyph::new(&face)));
        Self {
            faces: faces.into_iter().map(lazy).collect(),
            square: OnceLock::new(),
        }
    }

    fn any_face(&self, rng: &mut dyn Rng) -> &Glyph {
        self.faces.choose(rng).expect("a symbol has a face")
    }

    fn straight(&self, side: usize) -> Tile {
        let (mut tile, pose) = (Tile::new(side), Pose::straight(side));
        let glyph = &self.faces[0];
        glyph.paint(
            &mut tile,
            &pose,
            glyph.pen(pose.scale, THINNEST_STROKE * pose.scale),
        );
        tile
    }
}
