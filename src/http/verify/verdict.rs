//! The reply to a back end.

use axum::Json;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use super::Dialect;
use crate::clock::rfc3339;
use crate::flow::{Redeemed, VerifyFailure};
use crate::policy::PassMethod;

/// No field is ever `null`, and there is no `score`: clients take that for reCAPTCHA v3.
#[derive(Serialize, ToSchema)]
#[serde(untagged)]
pub enum Verdict {
    Accepted(Accepted),
    Rejected {
        success: bool,
        #[serde(rename = "error-codes")]
        #[schema(value_type = Vec<String>, min_items = 1)]
        error_codes: &'static [&'static str],
    },
}

/// A vendor's path has that vendor's fields alone, since some clients throw on any other.
#[derive(Default, Serialize, ToSchema)]
pub struct Accepted {
    success: bool,
    /// When the challenge was solved.
    #[schema(format = DateTime)]
    challenge_ts: String,
    /// Of the page that asked for the challenge. Empty if the request had no `Origin`.
    hostname: String,
    /// On `/verify` and Turnstile's path.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    action: Option<String>,
    /// On `/verify` and Turnstile's path.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    cdata: Option<String>,
    /// Only on `/verify`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    method: Option<PassMethod>,
    /// How the receipt of a `remembered` pass was earned. Only on `/verify`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    first_method: Option<PassMethod>,
    /// The names of the rules that matched. Only on `/verify`, and only if any did.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    rules: Vec<String>,
    /// Only on `/siteverify`.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    sitekey: Option<String>,
    /// On `/verify` and Turnstile's path. Some clients of the others take its presence for a failure.
    #[serde(rename = "error-codes", skip_serializing_if = "Option::is_none")]
    #[schema(value_type = Option<Vec<String>>, nullable = false, max_items = 0)]
    error_codes: Option<[&'static str; 0]>,
}

impl Verdict {
    pub fn accepted(Redeemed { sitekey, pass }: Redeemed, dialect: Dialect) -> Self {
        let mut reply = Accepted {
            success: true,
            challenge_ts: rfc3339(pass.solved),
            hostname: pass.context.hostname,
            sitekey: (dialect == Dialect::Hcaptcha).then_some(sitekey),
            ..Accepted::default()
        };
        if matches!(dialect, Dialect::Native | Dialect::Turnstile) {
            reply.action = Some(pass.context.action);
            reply.cdata = Some(pass.context.cdata);
            reply.error_codes = Some([]);
        }
        if dialect == Dialect::Native {
            reply.method = Some(pass.method);
            reply.first_method = pass.first_method;
            reply.rules = pass.rules;
        }
        Self::Accepted(reply)
    }
}

/// Most failures have status 200, because some clients throw on any other and their sites then let the
/// form through. A proxy's subrequest is the opposite case: it admits everybody on a 200.
pub fn rejection(failure: &VerifyFailure, dialect: Dialect, method: &Method) -> Response {
    let status = match failure {
        VerifyFailure::StoreFailed(_) => StatusCode::SERVICE_UNAVAILABLE,
        _ if dialect.may_be_subrequest(method) => StatusCode::FORBIDDEN,
        _ => StatusCode::OK,
    };
    let verdict = Verdict::Rejected {
        success: false,
        error_codes: failure.codes(),
    };
    (status, Json(verdict)).into_response()
}
