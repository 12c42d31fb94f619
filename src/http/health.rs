//! `GET /healthz` and `GET /readyz`

use std::sync::Arc;

use axum::extract::State;

use super::Api;
use crate::web::{ApiError, ErrorReply};

/// Whether the process lives
#[utoipa::path(get, path = "/healthz", responses((status = 200, description = "It does", body = str)))]
pub(super) async fn live() -> &'static str {
    "ok\n"
}

/// Whether the store would let a challenge be issued and answered
#[utoipa::path(
    get,
    path = "/readyz",
    responses(
        (status = 200, description = "It would", body = str),
        (status = 503, description = "`unavailable`", body = ErrorReply),
    ),
)]
pub(super) async fn ready(State(api): State<Arc<Api>>) -> Result<&'static str, ApiError> {
    api.store.ping().await.map_err(|error| {
        api.telemetry.store_failed(&error.0);
        ApiError::unavailable()
    })?;
    Ok("ok\n")
}
