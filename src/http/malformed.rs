//! What the service does about requests that never reach the router.

use axum::http::StatusCode;
use axum::http::header::{ACCESS_CONTROL_ALLOW_ORIGIN, CACHE_CONTROL, X_CONTENT_TYPE_OPTIONS};
use axum::response::{IntoResponse, Response};

use super::error::ApiError;
use super::slashes;
use super::verify::{self, Dialect};
use crate::server::Hooks;
use crate::service::{Service, VerifyFailure};

impl Hooks for Service {
    fn reply_to_malformed(&self, status: StatusCode, first_bytes: &[u8]) -> Response {
        let uncached = [
            (CACHE_CONTROL, "no-store"),
            (X_CONTENT_TYPE_OPTIONS, "nosniff"),
        ];
        if let Some(failure) = as_verify_request(first_bytes) {
            self.report_unread_verify(failure);
            return (uncached, verify::rejected(failure)).into_response();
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
        let reference = self.report_unread("connection", error.code, None, None);
        let error = error.with_reference(Some(reference));
        (uncached, [(ACCESS_CONTROL_ALLOW_ORIGIN, "*")], error).into_response()
    }

    fn closed_in_request(&self, reason: &'static str) {
        self.report_unread("connection", reason, None, None);
    }
}

fn as_verify_request(first_bytes: &[u8]) -> Option<VerifyFailure> {
    let first_bytes = String::from_utf8_lossy(first_bytes);
    let target = first_bytes
        .strip_prefix("GET ")
        .or_else(|| first_bytes.strip_prefix("POST "))?;
    let (path, rest) = target.split_at(target.find(['?', ' '])?);
    Dialect::ALL
        .map(Dialect::path)
        .contains(&slashes::merge(path).trim_end_matches('/'))
        .then(|| {
            // `response` is the only part of a query that a visitor can make too long or invalid.
            if rest.starts_with('?') {
                VerifyFailure::InvalidResponse
            } else {
                VerifyFailure::BadRequest
            }
        })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{Config, Source};

    #[tokio::test]
    async fn a_connection_that_is_closed_in_a_request_is_counted() {
        let service = Service::start(Config::load(&Source::default()).unwrap()).unwrap();
        service.closed_in_request("timed-out");
        let line = r#"failures_total{step="connection",site="",kind="",reason="timed-out"} 1"#;
        assert!(service.metrics().contains(line));
    }
}
