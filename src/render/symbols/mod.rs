//! The symbols that puzzles are drawn with: built-in packs, and sheets of a site's own.

mod decode;
mod flaws;
pub(super) mod pack;
mod sheet;
mod typeset;

pub use decode::MAX_FILE_BYTES;
pub use pack::{Pack, Picture};
pub use sheet::MAX_SQUARES;
pub use typeset::typeset;
