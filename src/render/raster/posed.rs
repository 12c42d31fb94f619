//! Reads a glyph's distances through a pose, interpolating between the four nearest pixels.

use std::array::from_fn;

use wide::bytemuck::cast;
use wide::{i16x8, i32x4, i32x8, u16x8};

use super::paint::{CORNERS, DEPTH_PER_PIXEL, Depth, Field, LANES, corner_x};
use super::pose::{PADDING, Pose, SUBPIXEL};
use crate::render::sizes::SQUARE;

pub const STEPS_PER_PIXEL: f32 = 10.0;
pub const SIDE: usize = SQUARE + 2 * PADDING;

/// Each pixel's distance to the nearest edge, in steps above or below 128. Ink is above.
pub type Distances = [u8; SIDE * SIDE];

const DEPTH_PER_STEP: u32 = (DEPTH_PER_PIXEL / STEPS_PER_PIXEL) as u32;
/// What two interpolations multiply a depth by.
const GAIN: u32 = SUBPIXEL * SUBPIXEL / DEPTH_PER_STEP;
/// A position from here on has no pixel to its right or below it, and so is outside. It reads the
/// first pixel, which is padding and as far from ink as any.
const LIMIT: u32 = (SIDE as u32 - 1) * SUBPIXEL;

pub struct Posed<'a> {
    distances: &'a Distances,
    pose: &'a Pose,
    /// The pose's offsets for the columns of the blocks' corners, along each axis.
    corners: [[u32; CORNERS]; 2],
}

impl<'a> Posed<'a> {
    pub fn new(distances: &'a Distances, pose: &'a Pose) -> Self {
        let offsets = |axis: usize| from_fn(|corner| pose.column(corner_x(corner))[axis]);
        Self {
            distances,
            pose,
            corners: [offsets(0), offsets(1)],
        }
    }

    /// As [`Field::depth`], for four positions at once.
    #[inline(always)]
    fn interpolate(&self, x: i32x4, y: i32x4) -> [Depth; LANES] {
        // The sign bit is set for a position outside.
        let last = splat(LIMIT - 1);
        let is_outside = (x | y | (last - x) | (last - y)) >> 31_u32;
        let (x, y) = (x & !is_outside, y & !is_outside);
        let pixel = cast::<i32x4, i16x8>(x >> 8_u32 | (y >> 8_u32) << 16_u32);
        let at = pixel
            .dot(cast(splat(1 | (SIDE as u32) << 16_u32)))
            .to_array();

        // Each position has two lanes, for the upper and the lower pair of pixels.
        let pairs = u16x8::from_array(from_fn(|lane| {
            let at = usize::from(at[lane / 2] as u16);
            let square = &self.distances[at..at + SIDE + 2];
            let start = lane % 2 * SIDE;
            u16::from_le_bytes([square[start], square[start + 1]])
        }));
        let (across, down) = (x & splat(SUBPIXEL - 1), y & splat(SUBPIXEL - 1));
        let (left, right) = (pairs & u16x8::splat(0xff), pairs >> 8_u32);
        let rows: u16x8 =
            (left << 8_u32) + (right - left) * cast::<i32x4, u16x8>(across | across << 16_u32);
        // Flipping the top bit subtracts 128 steps, and makes the lanes signed.
        let rows: i16x8 = cast(rows ^ u16x8::splat(0x8000));
        let weights = cast::<i32x4, i16x8>((splat(SUBPIXEL) - down) | down << 16_u32);
        let depths = rows.dot(weights) >> GAIN.ilog2();
        let narrowed = i16x8::from_i32x8_saturate(cast::<_, i32x8>([depths; 2])).to_array();
        from_fn(|lane| narrowed[lane])
    }
}

impl Field for Posed<'_> {
    #[inline(always)]
    fn depth(&self, x: usize, y: usize) -> Depth {
        let [x, y] = self.pose.source(x, y);
        if x >= LIMIT || y >= LIMIT {
            return (Depth::from(self.distances[0]) - 128) * DEPTH_PER_STEP as Depth;
        }
        let at = (y / SUBPIXEL) as usize * SIDE + (x / SUBPIXEL) as usize;
        let mix = |a: u32, b: u32, at: u32| {
            (a * SUBPIXEL).wrapping_add(b.wrapping_sub(a).wrapping_mul(at % SUBPIXEL))
        };
        // Both rows are mixed at once, each in its half of the word.
        let column =
            |at: usize| u32::from(self.distances[at]) | u32::from(self.distances[at + SIDE]) << 16;
        let rows = mix(column(at), column(at + 1), x);
        let steps = mix(rows & 0xffff, rows >> 16, y);
        (steps / GAIN) as Depth - (128 * DEPTH_PER_STEP) as Depth
    }

    #[inline(always)]
    fn corner_depths(&self, first: usize, y: usize) -> [Depth; LANES] {
        let along = |axis: usize| {
            let columns = &self.corners[axis][first..first + LANES];
            cast::<[u32; LANES], i32x4>(from_fn(|lane| columns[lane]))
                + splat(self.pose.row(y)[axis])
        };
        self.interpolate(along(0), along(1))
    }
}

#[inline(always)]
fn splat(value: u32) -> i32x4 {
    i32x4::splat(value.cast_signed())
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;
    use crate::render::raster::PoseLimits;

    #[test]
    fn four_corners_at_once_are_those_taken_one_by_one() {
        let rng = &mut StdRng::seed_from_u64(1);
        let mut distances = [0; SIDE * SIDE];
        rng.fill(&mut distances[..]);
        // Small and turned, so that many corners lie outside the field on each side.
        let limits = PoseLimits {
            turn: 3.0,
            shear: 0.3,
            stretch: 0.3,
            warp: 0.1..0.3,
            size: 0.3..1.2,
            drift: 1.0,
        };
        for _ in 0..20 {
            let pose = Pose::random(&limits, &[[40.0, 40.0], [120.0, 120.0]], SQUARE, 9.0, rng);
            let posed = Posed::new(&distances, &pose);
            for y in 0..=SQUARE {
                for first in 0..=CORNERS - LANES {
                    let one_by_one = from_fn(|lane| posed.depth(corner_x(first + lane), y));
                    assert_eq!(posed.corner_depths(first, y), one_by_one);
                }
            }
        }
    }
}
