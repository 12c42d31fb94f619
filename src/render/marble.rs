//! The look of `strong`: symbols of a middle brightness on dark and light marbling.
//!
//! The symbol is as bright as its ground is on average, and its edges are the weakest in the
//! cell, so correlation of brightness or of edges finds the marbling instead. The eye picks out
//! the one flat tone at once, and so does a program that was written for this look.

use std::f32::consts::TAU;

use rand::{Rng, RngExt};

use super::{
    PICTURE, SQUARE,
    canvas::{Canvas, INK, MIDDLE, TONES},
    glyph::Glyph,
    paint::{DEEPEST, DEPTH_PER_PIXEL, Depth, Pen, paint},
    pose::{Pose, Sway},
    tile::{Area, Tile},
    wave::{Wave, off_whole},
};

pub const SWAY: Sway = Sway {
    turn: 0.42,
    shear: 0.2,
    stretch: 0.3,
    warp: 0.15..0.3,
    size: 1.0..1.25,
    drift: 1.0,
};
/// Over 3:1 against both paper and ink. Its hue is a help, and nothing depends on it.
pub const FIGURE: [u8; 3] = [0xe8, 0x62, 0x1a];
const MARGIN: f32 = 10.0;
/// Paper around the marbling, which keeps the grid visible.
const INSET: f32 = 4.0;

/// The symbol as coverage.
pub fn symbol(glyph: &Glyph, is_simple: bool, side: usize, rng: &mut dyn Rng) -> Tile {
    let pose = Pose::random(&SWAY, &glyph.hull, side, MARGIN, rng);
    let widths = if is_simple { 13.0..21.0 } else { 11.0..13.0 };
    let thinnest = rng.random_range(widths) * side as f32 / SQUARE as f32;
    let mut tile = Tile::new(side);
    glyph.paint(&mut tile, &pose, glyph.pen(pose.scale, thinnest));
    tile
}

/// Bands of ink and paper, about as wide as a stroke and as curved as a symbol.
pub fn ground(side: usize, rng: &mut dyn Rng) -> Tile {
    let (sin, cos) = rng.random_range(0.0..TAU).sin_cos();
    let sway = Wave::random(rng.random_range(90.0..140.0), 0.5, rng);
    let swing = Wave::random(rng.random_range(90.0..130.0), 1.2, rng);
    let period = rng.random_range(40.0..48.0);
    let (frequency, phase) = (1.0 / period, rng.random::<f32>());
    // A varying share of dark hides how much of the cell the symbol covers.
    let light = rng.random_range(0.38..0.62);
    let middle = (side - 1) as f32 / 2.0;

    let mut tile = Tile::new(side);
    paint(&mut tile, &Area::whole(side), Pen::solid(1.0), |x, y| {
        let [x, y] = [x as i32 as f32 - middle, y as i32 as f32 - middle];
        let [across, along] = [x * cos + y * sin, y * cos - x * sin];
        let bands = (across + swing.at(along + sway.at(across))) * frequency + phase;
        // The waves steepen the field by a third on average.
        let band = (off_whole(bands).abs() - light / 2.0) * period * 0.75;
        let frame = middle + 0.5 - INSET - x.abs().max(y.abs());
        ((band.min(frame) * DEPTH_PER_PIXEL) as Depth).clamp(-DEEPEST, DEEPEST)
    });
    tile
}

/// Lays the figures over the grounds, both at two bits a pixel.
pub fn to_png(mut figures: Canvas, mut grounds: Canvas) -> Vec<u8> {
    // Half-covered pixels have an entry for each tone of the ground, and the figure has the last.
    let halfway =
        |tone: [u8; 3]| -> [u8; 3] { std::array::from_fn(|c| tone[c].midpoint(FIGURE[c])) };
    let palette = [&TONES[..], &TONES.map(halfway), &[FIGURE]].concat();
    let entry = |figure: u8, ground: u8| match figure & 3 {
        INK => 8,
        MIDDLE => 4 + (ground & 3),
        _ => ground & 3,
    };
    let pairs: [u8; 256] = std::array::from_fn(|tones| {
        let (figure, ground) = (tones as u8 >> 4, tones as u8);
        entry(figure >> 2, ground >> 2) << 4 | entry(figure, ground)
    });
    let mut canvas = Canvas::new(PICTURE, PICTURE, 4);
    for y in 0..PICTURE {
        let layers = figures.row_mut(y).iter().zip(grounds.row_mut(y).iter());
        for (to, (figure, ground)) in canvas.row_mut(y).as_chunks_mut().0.iter_mut().zip(layers) {
            *to = [figure & 0xf0 | ground >> 4, figure << 4 | ground & 0x0f]
                .map(|i| pairs[usize::from(i)]);
        }
    }
    canvas.to_png(&palette, &[])
}
