//! The API, the vendors' paths, the demo and the practice page: a file for each route. A handler parses
//! its request, calls the flow and formats the result.

pub mod answer;
mod api;
mod assets;
pub mod challenge;
mod demo;
mod health;
mod malformed;
mod openapi;
mod play;
mod router;
mod status;
pub mod verify;

pub use api::Api;
pub use router::{metrics_routes, routes};
