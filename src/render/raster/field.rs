//! Signed distance fields over a sheet's square, read at eight points at once.

use std::array::from_fn;

use wide::bytemuck::cast;
use wide::{f32x8, i16x8, i16x16};

use super::pose::{PADDING, Position, SUBPIXEL};

pub const LANES: usize = 8;
/// A [`Position`] for each lane.
pub type Positions = i16x16;
/// For each lane, the distance to the nearest edge, positive inside the ink.
pub type Depths = i16x8;
pub const DEPTH_PER_PIXEL: f32 = 80.0;

pub trait Field {
    fn sample(&self, positions: Positions) -> Depths;

    /// A quicker sample, which may be off by most of a pixel.
    fn estimate(&self, positions: Positions) -> Depths {
        self.sample(positions)
    }
}

/// A formula from a point to its distance from the edge, both in pixels.
impl<F: Fn(f32, f32) -> f32> Field for F {
    fn sample(&self, positions: Positions) -> Depths {
        let positions: [Position; LANES] = cast(positions);
        let pixels = |at: i16| f32::from(at) / f32::from(SUBPIXEL) - PADDING as f32;
        let distances =
            from_fn(|lane| self(pixels(positions[lane][0]), pixels(positions[lane][1])));
        Depths::from_i32x8_saturate(
            (f32x8::from_array(distances) * DEPTH_PER_PIXEL).fast_trunc_int(),
        )
    }
}
