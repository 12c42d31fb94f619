//! How pictures look: the levels of distortion, in one ink or in a sheet's own colours.

mod colour;
mod distortion;
mod ink;
pub mod normal;
mod palette;
pub mod strong;
pub mod tones;

pub use colour::ColourPainter;
pub use distortion::Distortion;
pub use ink::InkPainter;
