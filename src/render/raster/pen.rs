//! Turns a field's depths into tones.

use std::array::from_fn;

use wide::i16x8;

use super::field::{DEPTH_PER_PIXEL, Depths, LANES};
use super::tile::BLOCK;

/// No edge crosses a block whose centre is this many pixels from one. That allows for the block's
/// size, the pose's stretch, the error of an estimate and the width of the tones.
const FAR_FROM_EDGE: f32 = 3.5;
/// The distances from the edge, in pixels, at which a pixel turns one tone darker.
const TONE_STEPS: [f32; 3] = [-0.4, -0.22, 0.3];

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

/// A pen's thresholds, in the field's units and in every lane.
pub struct Thresholds {
    outer: Depths,
    inner: Depths,
    pub far_from_edge: Depths,
    tone_steps: [Depths; 3],
}

impl Thresholds {
    pub fn new(pen: Pen) -> Self {
        let depths = |pixels: f32| Depths::splat((pixels / pen.scale * DEPTH_PER_PIXEL) as i16);
        Self {
            outer: depths(-pen.spread),
            inner: depths(pen.outline.unwrap_or(f32::INFINITY) - pen.spread),
            far_from_edge: depths(FAR_FROM_EDGE),
            tone_steps: TONE_STEPS.map(depths),
        }
    }

    /// Turns distances from the field's edge into distances from the edge of the pen's stroke.
    #[inline(always)]
    pub fn ink(&self, depths: Depths) -> Depths {
        (depths - self.outer).min(self.inner.saturating_sub(depths))
    }

    /// The bytes of the four rows of each lane's block, from the depths in its quarters.
    #[inline(always)]
    pub fn shade(
        &self,
        [top_left, top_right, bottom_left, bottom_right]: [Depths; 4],
    ) -> [[i16; LANES]; BLOCK] {
        let left = interpolate(self.ink(top_left), self.ink(bottom_left));
        let right = interpolate(self.ink(top_right), self.ink(bottom_right));
        let [light, middle, dark] = self.tone_steps;
        // A comparison that holds gives −1.
        let append = |byte: i16x8, ink: i16x8| {
            (byte << 2_u32) - ink.simd_gt(light) - ink.simd_gt(middle) - ink.simd_gt(dark)
        };
        from_fn(|y| {
            let pixels = interpolate(left[y], right[y]).into_iter();
            pixels.fold(i16x8::splat(0), append).to_array()
        })
    }
}

/// The values at the pixels 0 to 3 of a line, from those at 0.5 and 2.5.
#[inline(always)]
fn interpolate(first: i16x8, second: i16x8) -> [i16x8; BLOCK] {
    let half_pixel = (second - first) >> 2_u32;
    [
        first - half_pixel,
        first + half_pixel,
        second - half_pixel,
        second + half_pixel,
    ]
}
