//! `/verify`, and the same under the vendors' paths.

mod dialect;
pub mod fields;

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::header::ALLOW;
use axum::http::{Method as HttpMethod, StatusCode};
use axum::response::{IntoResponse, Response};
use axum::{Extension, Json};
use serde::Serialize;
use utoipa::ToSchema;
use utoipa::openapi::path::{HttpMethod as Described, Operation, PathItem};

use super::App;
use crate::clock::rfc3339;
use crate::policy::Route;
use crate::service::{Redeemed, VerifyFailure};
pub use dialect::Dialect;
use fields::Fields;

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
        method: Route,
        /// The names of the rules that matched. Only on `/verify`, and only if any did.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[schema(nullable = false)]
        rules: Option<Vec<String>>,
        /// Only on `/siteverify`.
        #[serde(skip_serializing_if = "Option::is_none")]
        #[schema(nullable = false)]
        sitekey: Option<String>,
        /// Left out on `/siteverify` and `/recaptcha/api/siteverify`.
        #[serde(rename = "error-codes", skip_serializing_if = "Option::is_none")]
        #[schema(value_type = Option<Vec<String>>, nullable = false, max_items = 0)]
        error_codes: Option<[&'static str; 0]>,
    },
    Rejected {
        success: bool,
        #[serde(rename = "error-codes")]
        #[schema(value_type = Vec<String>, min_items = 1)]
        error_codes: &'static [&'static str],
    },
}

impl Verdict {
    pub fn accepted(Redeemed { sitekey, pass }: Redeemed, dialect: Dialect) -> Self {
        Self::Accepted {
            success: true,
            challenge_ts: rfc3339(pass.solved),
            hostname: pass.context.hostname,
            action: pass.context.action,
            cdata: pass.context.cdata,
            method: pass.method,
            rules: Some(pass.rules).filter(|rules| dialect == Dialect::Native && !rules.is_empty()),
            sitekey: dialect.success_has_sitekey().then_some(sitekey),
            error_codes: dialect.success_has_error_codes().then_some([]),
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
pub(super) async fn verify(
    State(app): State<Arc<App>>,
    Extension(dialect): Extension<Dialect>,
    request: Request,
) -> Response {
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
        let fields = Fields::read(request, dialect).await;
        let fields = fields.inspect_err(|&failure| app.service.report_unread_verify(failure))?;
        app.service.verify(fields.input()).await
    });
    match verdict.await {
        Ok(redeemed) => Json(Verdict::accepted(redeemed, dialect)).into_response(),
        Err(down @ VerifyFailure::StoreFailed) => {
            (StatusCode::SERVICE_UNAVAILABLE, Json(Verdict::from(down))).into_response()
        }
        Err(failure) => rejected(failure),
    }
}

pub fn rejected(failure: VerifyFailure) -> Response {
    Json(Verdict::from(failure)).into_response()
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
    let mut item = PathItem::new(Described::Post, post);
    item.get = Some(get);
    item
}
