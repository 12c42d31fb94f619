//! `POST /status`

use std::sync::Arc;

use axum::Json;
use axum::body::Body;
use axum::extract::State;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::Api;
use crate::web::{ApiError, ErrorReply};

#[derive(Deserialize, ToSchema)]
pub struct StatusRequest {
    /// From `/answer`.
    verification_id: String,
}

#[derive(Serialize, ToSchema)]
pub struct StatusReply {
    /// Whether `/verify` would still accept the id.
    live: bool,
}

/// Ask whether a verification id is still good, without spending it
#[utoipa::path(
    post,
    path = "/status",
    request_body = StatusRequest,
    responses(
        (status = 200, description = "Also for text that is no id", body = StatusReply),
        (status = 400, description = "`bad-request`", body = ErrorReply),
        (status = 413, description = "`too-large`", body = ErrorReply),
        (status = 503, description = "`unavailable`; the id may or may not be live", body = ErrorReply),
    ),
)]
pub(super) async fn status(
    State(api): State<Arc<Api>>,
    body: Body,
) -> Result<Json<StatusReply>, ApiError> {
    api.telemetry
        .metrics
        .timed("status", async {
            let request: StatusRequest = api.read_json("status", None, body).await?;
            let live = api
                .flow
                .verifier
                .is_live(&*api.sites.config().await, &request.verification_id)
                .await?;
            Ok(Json(StatusReply { live }))
        })
        .await
}
