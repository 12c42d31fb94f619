//! A PNG encoder for our pictures alone.
//!
//! It is hand-written because `tools/peers` shows the `png` crate at twice the time, or more.

mod canvas;
pub mod deflate;
pub mod huffman;

pub use canvas::Canvas;
