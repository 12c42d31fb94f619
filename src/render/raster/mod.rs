//! Rasterises one symbol into one cell: a distance field, seen through a transform.

mod glyph;
mod hull;
mod paint;
mod pose;
mod posed;
mod tile;
mod wave;

pub use glyph::Glyph;
pub use hull::convex_hull;
pub use paint::{DEPTH_PER_PIXEL, Depth, MAX_DEPTH, Pen, paint};
pub use pose::{PADDING, Pose, PoseLimits, Position, SUBPIXEL};
pub use tile::{Area, PIXELS_PER_BYTE, Tile};
pub use wave::{Wave, offset_from_integer};
