//! The look of `strong`: symbols of a middle brightness on dark and light marbling.
//!
//! The symbol is as bright as its background is on average, and its edges are the weakest in the
//! cell, so correlation of brightness or of edges finds the marbling instead. The eye picks out
//! the one flat tone at once, and so does a program that was written for this look.

use std::f32::consts::TAU;

use rand::{Rng, RngExt};

use super::tones::{INK, MIDDLE, TONES};
use crate::render::png::Canvas;
use crate::render::raster::{
    Area, Glyph, Pen, Pose, PoseLimits, Tile, Wave, offset_from_integer, paint,
};
use crate::render::sizes::{PICTURE, SQUARE};

pub const POSE_LIMITS: PoseLimits = PoseLimits {
    turn: 0.42,
    shear: 0.2,
    stretch: 0.3,
    warp: 0.15..0.3,
    size: 1.0..1.25,
    drift: 1.0,
};
/// The symbols' colour, with over 3:1 contrast against both white and ink. It also reads in grey.
pub const SYMBOL_COLOUR: [u8; 3] = [0xe8, 0x62, 0x1a];
const MARGIN: f32 = 10.0;
/// Paper around the marbling, which keeps the grid visible.
const INSET: f32 = 4.0;

/// The symbol alone, as a mask for [`compose`].
pub fn symbol(glyph: &Glyph, is_simple: bool, side: usize, rng: &mut dyn Rng) -> Tile {
    let pose = Pose::random(&POSE_LIMITS, &glyph.hull, side, MARGIN, rng);
    let widths = if is_simple { 13.0..21.0 } else { 11.0..13.0 };
    let thinnest = rng.random_range(widths) * side as f32 / SQUARE as f32;
    let mut tile = Tile::new(side);
    glyph.paint(&mut tile, &pose, glyph.pen(pose.scale, thinnest));
    tile
}

/// Bands of ink and paper, about as wide as a stroke and as curved as a symbol.
pub fn background(side: usize, rng: &mut dyn Rng) -> Tile {
    let (sin, cos) = rng.random_range(0.0..TAU).sin_cos();
    let ripple = Wave::random(rng.random_range(90.0..140.0), 0.5, rng);
    let swing = Wave::random(rng.random_range(90.0..130.0), 1.2, rng);
    let period = rng.random_range(40.0..48.0);
    let (frequency, phase) = (1.0 / period, rng.random::<f32>());
    // A varying share of dark hides how much of the cell the symbol covers.
    let light = rng.random_range(0.38..0.62);
    let middle = (side - 1) as f32 / 2.0;

    let field = |x: f32, y: f32| {
        let (x, y) = (x - middle, y - middle);
        let (across, along) = (x * cos + y * sin, y * cos - x * sin);
        let bands = (across + swing.at(along + ripple.at(across))) * frequency + phase;
        // The waves steepen the field by a third on average.
        let band = (offset_from_integer(bands).abs() - light / 2.0) * period * 0.75;
        let frame = middle + 0.5 - INSET - x.abs().max(y.abs());
        band.min(frame)
    };
    let (mut tile, mut pose) = (Tile::new(side), Pose::straight(SQUARE));
    pose.area = Area::whole(side);
    paint(&mut tile, &pose, Pen::solid(1.0), &field);
    tile
}

/// Lays the symbols over their backgrounds, both at two bits a pixel. Gives the picture and its palette.
pub fn compose(mut symbols: Canvas, mut backgrounds: Canvas) -> (Canvas, Vec<[u8; 3]>) {
    // Half-covered pixels have an entry for each tone of the background, and the symbol has the last.
    let halfway =
        |tone: [u8; 3]| -> [u8; 3] { std::array::from_fn(|c| tone[c].midpoint(SYMBOL_COLOUR[c])) };
    let palette = [&TONES[..], &TONES.map(halfway), &[SYMBOL_COLOUR]].concat();
    let entry = |symbol: u8, background: u8| match symbol & 3 {
        INK => 8,
        MIDDLE => 4 + (background & 3),
        _ => background & 3,
    };
    let pairs: [u8; 256] = std::array::from_fn(|tones| {
        let (symbol, background) = (tones as u8 >> 4, tones as u8);
        entry(symbol >> 2, background >> 2) << 4 | entry(symbol, background)
    });
    let mut canvas = Canvas::new(PICTURE, PICTURE, 4);
    for y in 0..PICTURE {
        let layers = symbols.row_mut(y).iter().zip(backgrounds.row_mut(y).iter());
        for (to, (symbol, background)) in canvas.row_mut(y).as_chunks_mut().0.iter_mut().zip(layers)
        {
            *to = [
                symbol & 0xf0 | background >> 4,
                symbol << 4 | background & 0x0f,
            ]
            .map(|i| pairs[usize::from(i)]);
        }
    }
    (canvas, palette)
}
