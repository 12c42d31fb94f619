//! What is stored for a challenge, an id and a receipt: a version byte, then postcard.
//!
//! Postcard has no field names, so any change to these types, or to the order of their fields or
//! variants, needs a new version and a reader for the old one.

mod codec;
mod earlier;
#[cfg(test)]
mod tests;
mod types;

pub use codec::{VERSION, decode, decode_taken, encode};
pub use types::{Asker, Challenge, Expected, PageContext, Pass, ReceiptRecord, Skip};
