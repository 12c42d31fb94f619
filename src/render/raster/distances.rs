//! A glyph's distances as a field.

use std::array::from_fn;

use wide::bytemuck::cast;
use wide::{i16x8, i16x16, i32x8};

use super::field::{DEPTH_PER_PIXEL, Depths, Field, LANES, Positions};
use super::pose::{PADDING, SUBPIXEL};
use crate::render::sizes::SQUARE;

pub const STEPS_PER_PIXEL: f32 = 10.0;
pub const SIDE: usize = SQUARE + 2 * PADDING;

/// Each pixel's distance to the nearest edge, in steps above or below 128. Ink is above.
pub type Distances = [u8; SIDE * SIDE];

const DEPTH_PER_STEP: i16 = (DEPTH_PER_PIXEL / STEPS_PER_PIXEL) as i16;
const SUBPIXEL_BITS: u32 = SUBPIXEL.ilog2();

impl Field for Distances {
    /// Reads the nearest pixel.
    #[inline(always)]
    fn estimate(&self, positions: Positions) -> Depths {
        let pixels = pixels(positions + Positions::splat(SUBPIXEL / 2));
        let steps = i16x8::from_array(from_fn(|lane| {
            self[usize::from(pixels[lane] as u16)].into()
        }));
        (steps - i16x8::splat(128)) * i16x8::splat(DEPTH_PER_STEP)
    }

    /// Interpolates between the four nearest pixels.
    #[inline(always)]
    fn sample(&self, positions: Positions) -> Depths {
        // A pixel and the one to its right are loaded as one word.
        let (mut upper, mut lower) = ([0; LANES], [0; LANES]);
        for (lane, pixel) in pixels(positions).into_iter().enumerate() {
            let at = usize::from(pixel as u16);
            let square = &self[at..at + SIDE + 2];
            upper[lane] = i16::from_le_bytes([square[0], square[1]]);
            lower[lane] = i16::from_le_bytes([square[SIDE], square[SIDE + 1]]);
        }
        let fractions: i32x8 = cast(positions & Positions::splat(SUBPIXEL - 1));
        let across = i16x8::from_i32x8_saturate(fractions & i32x8::splat(0xffff));
        let down = i16x8::from_i32x8_saturate(fractions >> 16_u32);
        let (upper, lower) = (mix_bytes(upper, across), mix_bytes(lower, across));
        // The high half of this product is the difference times `down / SUBPIXEL`.
        let change = ((lower - upper) << 1_u32).mul_keep_high(down << (15 - SUBPIXEL_BITS));
        (upper + change - i16x8::splat(128 * SUBPIXEL)) >> (SUBPIXEL / DEPTH_PER_STEP).ilog2()
    }
}

/// The index of the pixel at each position, rounded down. A position outside the field gets a pixel
/// of the padding, which is as far from ink as any.
#[inline(always)]
fn pixels(positions: Positions) -> [i32; LANES] {
    let (first, last) = (i16x16::splat(0), i16x16::splat(SIDE as i16 - 2));
    let whole = (positions >> SUBPIXEL_BITS).max(first).min(last);
    whole.dot(cast([[1, SIDE as i16]; LANES])).to_array()
}

/// Interpolates from the low byte of each word towards its high byte. Gives steps times `SUBPIXEL`.
#[inline(always)]
fn mix_bytes(words: [i16; LANES], share: i16x8) -> i16x8 {
    let (words, byte) = (i16x8::from_array(words), i16x8::splat(0xff));
    let (low, high) = (words & byte, words >> 8_u32 & byte);
    (low << SUBPIXEL_BITS) + (high - low) * share
}
