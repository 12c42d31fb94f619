//! A page that holds no data, and an API behind a token. docs/reference/console.md describes both.

mod access;
mod api;
mod events;
mod explain;
mod gate;
mod new_rule;
mod page;
mod router;
mod rules;
mod setup;
mod summary;

pub use api::Console;
pub use router::routes;
