//! The replies to requests that never reach the router.
//!
//! hyper's own bare 400 or 414 will not do on a verify path: a visitor can cause one through `response`,
//! many clients throw on it, and their sites may then let the form through.

use axum::http::header::{ACCESS_CONTROL_ALLOW_ORIGIN, CACHE_CONTROL, X_CONTENT_TYPE_OPTIONS};
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};

use super::verify::{Dialect, rejection};
use crate::flow::VerifyFailure;
use crate::server::Hooks;
use crate::telemetry::{Subject, Telemetry};
use crate::web::ApiError;
use crate::web::slashes;

impl Hooks for Telemetry {
    fn reply_to_malformed(&self, status: StatusCode, first_bytes: &[u8]) -> Response {
        let uncached = [
            (CACHE_CONTROL, "no-store"),
            (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        ];
        if let Some((method, dialect, failure)) = as_verify_request(first_bytes) {
            self.refuse_for(&Subject::default(), "verify", failure.codes()[0]);
            return (uncached, rejection(&failure, dialect, &method)).into_response();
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
        let reference = self.refuse_for(&Subject::default(), "connection", error.code);
        let error = error.with_reference(Some(reference));
        (uncached, [(ACCESS_CONTROL_ALLOW_ORIGIN, "*")], error).into_response()
    }

    fn closed_in_request(&self, reason: &'static str) {
        self.refuse_for(&Subject::default(), "connection", reason);
    }
}

fn as_verify_request(first_bytes: &[u8]) -> Option<(Method, Dialect, VerifyFailure)> {
    let first_bytes = String::from_utf8_lossy(first_bytes);
    let (method, target) = first_bytes.split_once(' ')?;
    let method = [Method::GET, Method::POST]
        .into_iter()
        .find(|known| known == method)?;
    let (path, rest) = target.split_at(target.find(['?', ' '])?);
    let is_path = |dialect: &Dialect| dialect.path() == slashes::merge(path).trim_end_matches('/');
    let dialect = Dialect::ALL.into_iter().find(is_path)?;
    // `response` is the only part of a query that a visitor can make too long or invalid.
    let failure = match rest.starts_with('?') {
        true => VerifyFailure::InvalidResponse,
        false => VerifyFailure::BadRequest,
    };
    Some((method, dialect, failure))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::clock::Clock;

    #[test]
    fn a_connection_that_is_closed_in_a_request_is_counted() {
        let telemetry = Telemetry::new(Clock::system(), None);
        telemetry.closed_in_request("timed-out");
        let line = r#"failures_total{step="connection",site="",kind="",reason="timed-out"} 1"#;
        assert!(telemetry.metrics.export(None).contains(line));
    }
}
