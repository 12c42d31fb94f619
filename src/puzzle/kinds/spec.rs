//! What each kind of puzzle says about itself.

use std::ops::RangeInclusive;

use rand::CryptoRng;

use crate::puzzle::board::Puzzle;

pub struct Spec {
    /// The name in configs, logs and metrics.
    pub name: &'static str,
    /// The label in the demo.
    pub title: &'static str,
    /// How many distinct symbols a pack must have.
    pub symbols: usize,
    pub default_pack: &'static str,
    /// The numbers of blanks that a site may choose; `None` for a kind without blanks.
    pub blanks: Option<RangeInclusive<u8>>,
    pub default_blanks: u8,
    pub(super) generate: fn(blanks: u8, rng: &mut dyn CryptoRng) -> Puzzle,
}
