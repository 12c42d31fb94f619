//! The demo, and the page that stands in for it while it is off.

mod gated;
mod page;
pub mod setup;
mod signup;

pub use page::routes;
