//! `/verify`, and the same under the vendors' paths.

pub mod fields;

use std::sync::Arc;
use std::time::{Duration, UNIX_EPOCH};

use axum::Json;
use axum::extract::{Request, State};
use axum::http::header::ALLOW;
use axum::http::{Method as HttpMethod, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa::openapi::path::{HttpMethod as Described, Operation, PathItem};

use super::App;
use crate::guard::Method;
use crate::service::{Pass, VerifyFailure};
use fields::Fields;

pub const PATHS: [&str; 4] = [
    "/verify",
    "/siteverify",
    "/recaptcha/api/siteverify",
    "/turnstile/v0/siteverify",
];

/// No field is ever `null`, and there is no `score`: clients take that for reCAPTCHA v3.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum Verdict {
    Accepted {
        success: bool,
        /// When the challenge was solved.
        #[schema(format = DateTime)]
        challenge_ts: String,
        /// Of the page that asked for the challenge. Empty if the request had no `Origin`.
        hostname: String,
        action: String,
        cdata: String,
        method: Method,
        #[serde(rename = "error-codes")]
        #[schema(value_type = Vec<String>, max_items = 0)]
        error_codes: [&'static str; 0],
    },
    Rejected {
        success: bool,
        #[serde(rename = "error-codes")]
        #[schema(value_type = Vec<String>, min_items = 1)]
        error_codes: &'static [&'static str],
    },
}

impl From<Pass> for Verdict {
    fn from(
        Pass {
            solved,
            method,
            context,
        }: Pass,
    ) -> Self {
        Self::Accepted {
            success: true,
            challenge_ts: humantime::format_rfc3339_seconds(
                UNIX_EPOCH + Duration::from_millis(solved),
            )
            .to_string(),
            hostname: context.hostname,
            action: context.action,
            cdata: context.cdata,
            method,
            error_codes: [],
        }
    }
}

impl From<VerifyFailure> for Verdict {
    fn from(failure: VerifyFailure) -> Self {
        Self::Rejected {
            success: false,
            error_codes: failure.codes(),
        }
    }
}

/// Redeem a verification id, once
#[utoipa::path(
    post,
    path = "/verify",
    params(Fields),
    request_body(content((Fields = "application/x-www-form-urlencoded"), (Fields = "application/json"), (Fields = "multipart/form-data"))),
    responses(
        (status = 200, description = "The verdict, also on a request that cannot be read", body = Verdict),
        (status = 503, description = "The store is down: `internal-error`", body = Verdict),
    ),
)]
pub(super) async fn verify(State(app): State<Arc<App>>, request: Request) -> Response {
    // HEAD is refused too: it would spend an id and show nobody the verdict.
    if !matches!(*request.method(), HttpMethod::GET | HttpMethod::POST) {
        let verdict = Json(Verdict::from(VerifyFailure::BadRequest));
        return (
            StatusCode::METHOD_NOT_ALLOWED,
            [(ALLOW, "GET, POST")],
            verdict,
        )
            .into_response();
    }
    let verdict = app.timed("verify", async {
        let fields = Fields::read(request).await;
        let fields =
            fields.inspect_err(|&failure| app.service.telemetry.verified("", Some(failure)))?;
        app.service.verify(fields.input()).await
    });
    match verdict.await {
        Ok(pass) => Json(Verdict::from(pass)).into_response(),
        Err(down @ VerifyFailure::StoreFailed) => {
            (StatusCode::SERVICE_UNAVAILABLE, Json(Verdict::from(down))).into_response()
        }
        Err(failure) => rejected(failure),
    }
}

pub fn rejected(failure: VerifyFailure) -> Response {
    Json(Verdict::from(failure)).into_response()
}

/// One of [`PATHS`] for the OpenAPI document, from the handler's own description.
pub fn describe(path: &str, operation: &Operation) -> PathItem {
    let named = |method: &str| {
        let mut operation = operation.clone();
        operation.operation_id = Some(format!("{method}{}", path.replace('/', "_")));
        operation
    };
    let (mut get, post) = (named("get"), named("post"));
    get.request_body = None;
    let mut item = PathItem::new(Described::Post, post);
    item.get = Some(get);
    item
}
