//! A cheap stand-in for a sine wave.

use std::f32::consts::TAU;

use rand::{Rng, RngExt};

#[derive(Clone, Copy, Default)]
pub struct Wave {
    pub amplitude: f32,
    frequency: f32,
    phase: f32,
}

impl Wave {
    /// A wave of any phase, whose slope peaks at about `slope`.
    pub fn random(length: f32, slope: f32, rng: &mut (impl Rng + ?Sized)) -> Self {
        Self {
            amplitude: slope * length / TAU,
            frequency: 1.0 / length,
            phase: rng.random(),
        }
    }

    /// Two parabolas to a period. Unlike `sin` and `round`, this vectorises on every target.
    #[inline(always)]
    pub fn at(&self, x: f32) -> f32 {
        const DROPS_THE_FRACTION: f32 = 12_582_912.0;
        let turns = x * self.frequency + self.phase;
        let part = turns - ((turns + DROPS_THE_FRACTION) - DROPS_THE_FRACTION);
        self.amplitude * part * (8.0 - 16.0 * part.abs())
    }
}
