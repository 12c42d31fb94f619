//! Paints a distance field into a tile.
//!
//! The field is sampled at the corners of 4×4 blocks. A block far from every edge is filled or
//! skipped, one on a smooth edge is interpolated, and one on a corner gets more samples.

use std::array::from_fn;
use std::ops::Range;

use wide::{i16x8, u8x16};

use super::tile::{Area, PIXELS_PER_BYTE, Tile};
use crate::render::bits::set_bits;
use crate::render::sizes::SQUARE;

/// Signed distance to the nearest edge, positive inside the ink, in 1/80 of a pixel.
pub type Depth = i16;
pub const DEPTH_PER_PIXEL: f32 = 80.0;
/// The largest depth, either way, that a field may give.
pub const MAX_DEPTH: Depth = 1000;

const BLOCK: usize = PIXELS_PER_BYTE;
const BLOCKS: usize = SQUARE / BLOCK;
/// A block whose corners all lie this many pixels on one side of the edge is filled or skipped whole.
const FAR_FROM_EDGE: f32 = 1.3;
/// How many pixels interpolation may be off in the middle of a block.
const TOLERANCE: f32 = 0.25;
/// The distances from the edge, in pixels, at which a pixel turns one tone darker.
const TONE_STEPS: [f32; 3] = [-0.4, -0.22, 0.3];
/// Interpolated depths are this many times larger, since the weights are whole numbers.
const GAIN: i16 = 16;

/// The corners along one line of blocks, rounded up to whole vectors.
pub const CORNERS: usize = (BLOCKS + 1).next_multiple_of(8);
/// How many corners are sampled at once.
pub const LANES: usize = 4;

/// A distance field over the pixels from 0 to `SQUARE` inclusive.
pub trait Field {
    fn depth(&self, x: usize, y: usize) -> Depth;

    /// The depths at the corners of blocks from `first` on, along the line of pixels `y`.
    #[inline(always)]
    fn corner_depths(&self, first: usize, y: usize) -> [Depth; LANES] {
        from_fn(|lane| self.depth(corner_x(first + lane), y))
    }
}

impl<F: Fn(usize, usize) -> Depth> Field for F {
    #[inline(always)]
    fn depth(&self, x: usize, y: usize) -> Depth {
        self(x, y)
    }
}

/// The corners that only fill a vector repeat the last real one.
pub fn corner_x(corner: usize) -> usize {
    (corner * BLOCK).min(SQUARE)
}

/// Which depths of a field are inked, in pixels of the tile.
#[derive(Clone, Copy)]
pub struct Pen {
    /// Pixels of the tile to a pixel of the field.
    pub scale: f32,
    /// How far the ink reaches beyond the field's edge.
    pub spread: f32,
    /// The width of an outline, or `None` to fill.
    pub outline: Option<f32>,
}

impl Pen {
    pub fn solid(scale: f32) -> Self {
        Self {
            scale,
            spread: 0.0,
            outline: None,
        }
    }
}

/// A pen's thresholds, in the field's units and in every SIMD lane.
struct Thresholds {
    outer: i16x8,
    inner: i16x8,
    far_from_edge: i16x8,
    steps: [i16x8; 3],
    tolerance: Depth,
}

impl Thresholds {
    fn new(pen: Pen) -> Self {
        let depth = |pixels: f32| pixels / pen.scale * DEPTH_PER_PIXEL;
        let vector = |pixels: f32| i16x8::splat((depth(pixels) * f32::from(GAIN)) as i16);
        Self {
            outer: vector(-pen.spread),
            inner: vector(pen.outline.unwrap_or(f32::INFINITY) - pen.spread),
            far_from_edge: vector(FAR_FROM_EDGE),
            steps: TONE_STEPS.map(vector),
            tolerance: depth(TOLERANCE) as Depth,
        }
    }

    /// Turns distances from the glyph's edge into distances from the edge of the pen's stroke.
    #[inline(always)]
    fn ink(&self, depths: i16x8) -> i16x8 {
        depths
            .saturating_sub(self.outer)
            .min(self.inner.saturating_sub(depths))
    }

    /// The bytes of a block's four rows.
    #[inline(always)]
    fn pack(&self, [left, right]: [i16x8; 2]) -> [u8; BLOCK] {
        // A comparison that holds gives −1, which the factors turn positive and move into place.
        const LEFT: i16x8 = i16x8::from_array([-64, -64, -64, -64, -16, -16, -16, -16]);
        const RIGHT: i16x8 = i16x8::from_array([-4, -4, -4, -4, -1, -1, -1, -1]);
        let tones = |depths: i16x8| {
            let (ink, [light, middle, dark]) = (self.ink(depths), self.steps);
            ink.simd_gt(light) + ink.simd_gt(middle) + ink.simd_gt(dark)
        };
        let halves = tones(left) * LEFT + tones(right) * RIGHT;
        let [a, b, c, d, e, f, g, h, ..] = u8x16::narrow_i16x8(halves, halves).to_array();
        (u32::from_ne_bytes([a, b, c, d]) | u32::from_ne_bytes([e, f, g, h])).to_ne_bytes()
    }
}

/// The depths along one line of block corners, with a bit for each that is far from the edge.
struct Line<'a> {
    depths: &'a [Depth; CORNERS],
    inside: u64,
    outside: u64,
}

impl<'a> Line<'a> {
    #[inline(always)]
    fn new(depths: &'a [Depth; CORNERS], thresholds: &Thresholds) -> Self {
        let mut line = Self {
            depths,
            inside: 0,
            outside: 0,
        };
        for (&depths, part) in depths.as_chunks().0.iter().zip(0..) {
            let ink = thresholds.ink(i16x8::from_array(depths) * i16x8::splat(GAIN));
            line.inside |=
                u64::from(ink.simd_gt(thresholds.far_from_edge).to_bitmask()) << (8 * part);
            line.outside |=
                u64::from(ink.simd_lt(-thresholds.far_from_edge).to_bitmask()) << (8 * part);
        }
        line
    }
}

#[inline(always)]
pub fn paint(tile: &mut Tile, area: &Area, pen: Pen, field: impl Field) {
    let blocks =
        |pixels: &Range<usize>| pixels.start / BLOCK..pixels.end.div_ceil(BLOCK).min(BLOCKS);
    let (across, down) = (blocks(&area.x), blocks(&area.y));
    // All corners come first, so that no branch has to wait for the field to reach the cache.
    let mut corners = [[-MAX_DEPTH; CORNERS]; BLOCKS + 1];
    for (row, line) in (down.start..).zip(&mut corners[down.start..=down.end]) {
        for first in (across.start..across.end + 1).step_by(LANES) {
            let depths = field.corner_depths(first, row * BLOCK);
            line[first..first + LANES].copy_from_slice(&depths);
        }
    }

    let wanted = (1 << across.end) - (1 << across.start);
    let thresholds = Thresholds::new(pen);
    let mut top = Line::new(&corners[down.start], &thresholds);
    for row in down {
        let (y, bottom) = (row * BLOCK, Line::new(&corners[row + 1], &thresholds));
        let all_corners = |corners: u64| corners & corners >> 1;
        let inside = all_corners(top.inside & bottom.inside);
        let outside = all_corners(top.outside & bottom.outside);
        for column in set_bits(wanted & inside) {
            tile.add(column, y, [0xff; BLOCK]);
        }
        for column in set_bits(wanted & !inside & !outside) {
            let x = column * BLOCK;
            let (a, b) = (top.depths[column], top.depths[column + 1]);
            let (c, d) = (bottom.depths[column], bottom.depths[column + 1]);
            let middle = field.depth(x + 2, y + 2);
            let block = if (a + b + c + d - 4 * middle).abs() < 4 * thresholds.tolerance {
                interpolate([a, b, c, d], &const { weights(2) })
            } else {
                let (up, down) = (field.depth(x + 2, y), field.depth(x + 2, y + 4));
                let (left, right) = (field.depth(x, y + 2), field.depth(x + 4, y + 2));
                interpolate(
                    [a, up, b, left, middle, right, c, down, d],
                    &const { weights(3) },
                )
            };
            tile.add(column, y, thresholds.pack(block));
        }
        top = bottom;
    }
}

/// A block's pixels, column by column.
#[inline(always)]
fn interpolate<const N: usize>(samples: [Depth; N], weights: &[[[i16; 8]; 2]; N]) -> [i16x8; 2] {
    let mut block = [i16x8::splat(0); 2];
    for (sample, [left, right]) in samples.into_iter().zip(weights) {
        block[0] += i16x8::splat(sample) * i16x8::from_array(*left);
        block[1] += i16x8::splat(sample) * i16x8::from_array(*right);
    }
    block
}

/// The bilinear weight of each of `side` × `side` samples, row by row, at each pixel of a block.
const fn weights<const N: usize>(side: usize) -> [[[i16; 8]; 2]; N] {
    const fn tent(pixel: usize, sample: usize, side: usize) -> i16 {
        BLOCK.saturating_sub((pixel * (side - 1)).abs_diff(sample * BLOCK)) as i16
    }
    let mut weights = [[[0; 8]; 2]; N];
    let mut i = 0;
    while i < N * 16 {
        let (sample, pixel) = (i / 16, i % 16);
        weights[sample][pixel / 8][pixel % 8] =
            tent(pixel / BLOCK, sample % side, side) * tent(pixel % BLOCK, sample / side, side);
        i += 1;
    }
    weights
}
