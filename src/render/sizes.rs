//! Sizes in pixels that are part of the API.

/// Width and height of a picture. The widget shows it at half that size, or less.
pub const PICTURE: usize = 666;
/// Side of a square of a sheet or strip, and of the largest cell.
pub const SQUARE: usize = 160;
