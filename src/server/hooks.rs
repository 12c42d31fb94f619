//! How the application hears of requests that never reach its router.

use axum::http::StatusCode;
use axum::response::Response;

pub trait Hooks: Send + Sync {
    /// The reply to a head that is malformed or too large. `status` says which.
    fn reply_to_malformed(&self, status: StatusCode, first_bytes: &[u8]) -> Response;

    /// The server closed a connection in the middle of a request.
    fn closed_in_request(&self, reason: &'static str);
}
