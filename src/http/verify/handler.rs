//! One handler for all the verify paths.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::ALLOW;
use axum::http::{HeaderMap, Method, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use utoipa::openapi::path::{HttpMethod, Operation, PathItem};
use uuid::Uuid;

use super::fields::Fields;
use super::{Dialect, Verdict, rejection};
use crate::flow::{VerifyFailure, VerifyInput};
use crate::http::Api;
use crate::telemetry::Subject;

/// Redeem a verification id, once
#[utoipa::path(
    post,
    path = "/verify",
    params(
        Fields,
        ("Idempotency-Key" = Option<Uuid>, Header, nullable = false, description = "A retry with the same UUID gets the same success again. A GET of `/verify` ignores it"),
    ),
    request_body(content((Fields = "application/x-www-form-urlencoded"), (Fields = "application/json"), (Fields = "multipart/form-data"))),
    responses(
        (status = 200, description = "The verdict, also on a request that cannot be read", body = Verdict),
        (status = 403, description = "A failure of a GET of `/verify`", body = Verdict),
        (status = 503, description = "The store is down: `internal-error`", body = Verdict),
    ),
)]
pub async fn verify(
    State(api): State<Arc<Api>>,
    Extension(dialect): Extension<Dialect>,
    request: Request,
) -> Response {
    let method = request.method().clone();
    // HEAD is refused too: it would spend an id and show nobody the verdict.
    if !matches!(method, Method::GET | Method::POST) {
        let verdict = rejection(&VerifyFailure::BadRequest, dialect, &method);
        return (
            StatusCode::METHOD_NOT_ALLOWED,
            [(ALLOW, "GET, POST")],
            verdict,
        )
            .into_response();
    }
    // A subrequest carries the visitor's own headers, and a visitor must not choose the key.
    let key = idempotency_key(request.headers()).filter(|_| !dialect.may_be_subrequest(&method));
    let verdict = api.telemetry.metrics.timed("verify", async {
        let fields = Fields::read(request).await.inspect_err(|failure| {
            api.telemetry
                .refuse_for(&Subject::default(), "verify", failure.codes()[0]);
        })?;
        let input = VerifyInput {
            idempotency_key: key,
            ..fields.input()
        };
        let config = api.sites.config().await;
        api.flow.verifier.verify(&config, &input).await
    });
    match verdict.await {
        Ok(redeemed) => Json(Verdict::accepted(redeemed, dialect)).into_response(),
        Err(failure) => rejection(&failure, dialect, &method),
    }
}

/// The key is a header and no field, because a visitor can add fields to any hand-built form, query or
/// JSON. The header's specification puts its value in quotes.
fn idempotency_key(headers: &HeaderMap) -> Option<Uuid> {
    let value = headers.get("idempotency-key")?.to_str().ok()?;
    Uuid::try_parse(value.trim_matches('"')).ok()
}

/// A dialect's path for the OpenAPI document, from the handler's own description.
pub fn describe(path: &str, operation: &Operation) -> PathItem {
    let named = |method: &str| {
        let mut operation = operation.clone();
        operation.operation_id = Some(format!("{method}{}", path.replace('/', "_")));
        operation
    };
    let (mut get, post) = (named("get"), named("post"));
    get.request_body = None;
    let mut item = PathItem::new(HttpMethod::Post, post);
    item.get = Some(get);
    item
}
