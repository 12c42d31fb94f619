//! The look of `normal`: dark symbols of varied weight and pose, some in outline, each crossed
//! by a hairline.

use std::array::from_fn;

use rand::{Rng, RngExt};
use wide::f32x4;

use crate::render::raster::{Glyph, PIXELS_PER_BYTE, Pen, Pose, PoseLimits, Tile, Wave};
use crate::render::sizes::SQUARE;

pub const POSE_LIMITS: PoseLimits = PoseLimits {
    turn: 0.35,
    shear: 0.15,
    stretch: 0.25,
    warp: 0.1..0.24,
    size: 0.85..1.12,
    drift: 0.6,
};
/// Mean widths in pixels. Distortion thins a stroke by up to a third, and 4 px must remain.
const THINNEST_STROKE: f32 = 7.5;
const OUTLINE: f32 = 5.8;
/// The narrowest stroke that stays open inside its outline.
const OUTLINED_STROKE: f32 = 20.0;
const MARGIN: f32 = 9.0;

/// `is_simple` says that the glyph has no fine detail, which a heavier pen would fill in.
pub fn symbol(glyph: &Glyph, is_simple: bool, side: usize, rng: &mut dyn Rng) -> Tile {
    let pose = Pose::random(&POSE_LIMITS, &glyph.hull, side, MARGIN, rng);
    let mut pen = glyph.pen(pose.scale, THINNEST_STROKE);
    if is_simple {
        let stroke = glyph.stroke * pose.scale;
        let is_bold = side == SQUARE && stroke > OUTLINED_STROKE - OUTLINE;
        pen = if is_bold && rng.random_bool(0.5) {
            Pen {
                spread: ((OUTLINED_STROKE - stroke) / 2.0).max(1.5),
                outline: Some(OUTLINE),
                ..pen
            }
        } else {
            Pen {
                spread: pen
                    .spread
                    .max(stroke.min(16.0) * rng.random_range(0.0..0.12)),
                ..pen
            }
        };
    }
    let mut tile = Tile::new(side);
    glyph.paint(&mut tile, &pose, pen);
    tile
}

/// Adds a curve from side to side. For a program, the curve joins the symbol and widens its bounding
/// box. For a person, it is too thin and too long to be a part of the symbol.
pub fn hairline(tile: &mut Tile, rng: &mut dyn Rng) {
    /// The tones of a column of three pixels, as the line moves down through one pixel.
    const PROFILES: [[u8; 3]; 4] = [[2, 3, 1], [2, 3, 2], [1, 3, 2], [0, 3, 3]];
    let side = tile.side() as f32;
    let wave = Wave::random(
        side * rng.random_range(0.9..1.6),
        rng.random_range(0.3..0.55),
        rng,
    );
    let slope = rng.random_range(-0.3..0.3);
    let middle = side * rng.random_range(0.35..0.65);
    let inset = tile.side() / 20;
    let quarter_pixels = |x: usize| {
        let x = x as i32 as f32 - side / 2.0;
        (middle + slope * x + wave.at(x)).clamp(0.0, side - 3.0) * 4.0
    };
    // Four at a time, because a cast with `as` would keep the loop from vectorising.
    let rows: [[i32; 4]; SQUARE / 4] = from_fn(|group| {
        let rows = f32x4::from_array(from_fn(|lane| quarter_pixels(4 * group + lane)));
        rows.fast_trunc_int().to_array()
    });
    let rows = rows.as_flattened();
    for x in inset..tile.side() - inset {
        let (y, profile) = (rows[x] as usize / 4, PROFILES[rows[x] as usize % 4]);
        let shift = 6 - 2 * (x % PIXELS_PER_BYTE);
        tile.add(x / PIXELS_PER_BYTE, y, profile.map(|tone| tone << shift));
    }
}
