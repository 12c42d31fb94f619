//! What all routes share: bodies, the error envelope, pages, and the headers of every reply.

pub mod body;
mod error;
pub mod json;
mod layers;
pub mod pages;
pub mod peer;
pub mod slashes;
mod work;

pub use error::{ApiError, ErrorReply};
pub use layers::{finish, reply_to_panic};
pub use work::WorkReply;
