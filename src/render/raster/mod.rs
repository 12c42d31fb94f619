//! Rasterises one symbol into one cell: a distance field, seen through a transform.

mod distances;
mod field;
mod glyph;
mod hull;
mod paint;
mod pen;
mod pose;
#[cfg(test)]
mod tests;
mod tile;
mod wave;

pub use glyph::Glyph;
pub use hull::convex_hull;
pub use paint::paint;
pub use pen::Pen;
pub use pose::{PADDING, Pose, PoseLimits, Position, SUBPIXEL, position};
pub use tile::{Area, PIXELS_PER_BYTE, Tile};
pub use wave::{Wave, offset_from_integer};
