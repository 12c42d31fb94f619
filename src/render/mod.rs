//! Turns a puzzle into a PNG. Nothing here does I/O.
//!
//! Each module imports only those before it: `png`, `raster`, `layout`, `look`, `symbols`.

mod bits;
mod contact_sheet;
mod layout;
mod look;
mod png;
mod raster;
mod sizes;
mod symbols;
#[cfg(test)]
mod tests;

pub use contact_sheet::ContactSheet;
pub use look::Distortion;
pub use sizes::SQUARE;
pub use symbols::{MAX_FILE_BYTES, MAX_SQUARES, Pack, Picture, typeset};
