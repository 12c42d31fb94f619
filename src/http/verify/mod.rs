//! `/verify`, and the same under the vendors' paths.

mod dialect;
pub mod fields;
mod handler;
mod verdict;

pub use dialect::Dialect;
pub(super) use handler::{__path_verify, describe, verify};
pub use verdict::{Verdict, rejection};
