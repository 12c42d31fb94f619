//! The symbols that puzzles are drawn with: built-in packs, and sheets of a site's own.

pub(super) mod pack;
mod sheet;
mod typeset;

pub use pack::{Pack, Picture};
pub use sheet::{MAX_FILE_BYTES, MAX_SQUARES};
pub use typeset::typeset;
