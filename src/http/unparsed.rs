//! Replies to requests that never reach the router, because their head is malformed or too large.

use axum::http::StatusCode;
use axum::http::header::{ACCESS_CONTROL_ALLOW_ORIGIN, CACHE_CONTROL, X_CONTENT_TYPE_OPTIONS};
use axum::response::{IntoResponse, Response};

use super::error::ApiError;
use super::verify;
use crate::service::{Rejection, Service};

/// `status` is what HTTP has to say about the request, and `opening` its first bytes.
pub fn reply(service: &Service, status: StatusCode, opening: &[u8]) -> Response {
    let uncached = [
        (CACHE_CONTROL, "no-store"),
        (X_CONTENT_TYPE_OPTIONS, "nosniff"),
    ];
    if let Some(rejection) = as_verify_request(opening) {
        service.telemetry.verified("", Some(rejection));
        return (uncached, verify::rejected(rejection)).into_response();
    }
    let error = match status {
        StatusCode::BAD_REQUEST => ApiError::bad_request("the request is not valid HTTP/1.1"),
        StatusCode::URI_TOO_LONG => {
            ApiError::new(status, "too-large", "the URL is longer than 32 KiB")
        }
        _ => ApiError::new(
            status,
            "too-large",
            "the headers are larger than 32 KiB, or more than 100",
        ),
    };
    service.telemetry.unreadable("connection", error.code);
    (uncached, [(ACCESS_CONTROL_ALLOW_ORIGIN, "*")], error).into_response()
}

fn as_verify_request(opening: &[u8]) -> Option<Rejection> {
    let opening = String::from_utf8_lossy(opening);
    let target = opening
        .strip_prefix("GET ")
        .or_else(|| opening.strip_prefix("POST "))?;
    let (path, rest) = target.split_at(target.find(['?', ' '])?);
    verify::PATHS
        .contains(&path.strip_suffix('/').unwrap_or(path))
        .then(|| {
            // Of all that a query holds, a visitor can swell or spoil only `response`.
            if rest.starts_with('?') {
                Rejection::InvalidResponse
            } else {
                Rejection::BadRequest
            }
        })
}
