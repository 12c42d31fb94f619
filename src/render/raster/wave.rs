//! A sine wave and rounding, approximated in forms that vectorise.

use std::f32::consts::TAU;

use rand::{Rng, RngExt};

/// The default is flat.
#[derive(Clone, Copy, Default)]
pub struct Wave {
    amplitude: f32,
    frequency: f32,
    phase: f32,
}

impl Wave {
    /// A wave of any phase, whose slope peaks at about `slope`.
    pub fn random(length: f32, slope: f32, rng: &mut dyn Rng) -> Self {
        Self {
            amplitude: slope * length / TAU,
            frequency: 1.0 / length,
            phase: rng.random(),
        }
    }

    /// Two parabolas to a period. Unlike `sin` and `round`, this vectorises on every target.
    #[inline(always)]
    pub fn at(&self, x: f32) -> f32 {
        let part = offset_from_integer(x * self.frequency + self.phase);
        self.amplitude * part * (8.0 - 16.0 * part.abs())
    }
}

/// 1.5 × 2²³. A float of this size has no bits for a fraction, so adding it rounds.
const DROPS_THE_FRACTION: f32 = 12_582_912.0;

/// The nearest integer, wrapped to 16 bits. A cast with `as` would not vectorise.
#[inline(always)]
pub fn round(x: f32) -> i16 {
    (x + DROPS_THE_FRACTION).to_bits() as i16
}

/// `x - x.round()`, for small `x`.
#[inline(always)]
pub fn offset_from_integer(x: f32) -> f32 {
    x - ((x + DROPS_THE_FRACTION) - DROPS_THE_FRACTION)
}
