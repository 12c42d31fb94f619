//! What is wrapped around every router.

use axum::Router;
use axum::http::HeaderValue;
use axum::http::header::{CACHE_CONTROL, X_CONTENT_TYPE_OPTIONS};
use axum::response::{IntoResponse, Response};
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::set_header::SetResponseHeaderLayer;

use super::{ApiError, slashes};

pub fn finish(routes: Router) -> Router {
    let routes = routes.method_not_allowed_fallback(ApiError::method_not_allowed);
    slashes::ignore_doubled(routes).layer((
        SetResponseHeaderLayer::if_not_present(CACHE_CONTROL, HeaderValue::from_static("no-store")),
        SetResponseHeaderLayer::overriding(
            X_CONTENT_TYPE_OPTIONS,
            HeaderValue::from_static("nosniff"),
        ),
        CatchPanicLayer::custom(reply_to_panic),
    ))
}

pub fn reply_to_panic(_: Box<dyn std::any::Any + Send>) -> Response {
    ApiError::unavailable().into_response()
}
