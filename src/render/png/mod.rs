//! A PNG encoder for our pictures alone.
//!
//! The `png` crate takes over twice the time and writes larger files, as `tools/peers` shows.

mod canvas;
mod deflate;
pub mod huffman;

pub use canvas::Canvas;
pub use deflate::Codebook;
