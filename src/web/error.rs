//! The error envelope of every route but `/verify` and its aliases.

use std::borrow::Cow;

use axum::Json;
use axum::http::StatusCode;
use axum::http::header::RETRY_AFTER;
use axum::response::{IntoResponse, Response};
use serde::Serialize;
use utoipa::ToSchema;

use super::work::OfferReply;
use crate::policy::{Limit, Refusal, RuleOrigin};
use crate::telemetry::{Reference, Refused};

/// The `Retry-After` for an address on the deny list.
const DENIED_SECONDS: u64 = 3600;

#[derive(Serialize, ToSchema)]
pub struct ErrorReply {
    error: ApiError,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct ApiError {
    #[serde(skip)]
    status: StatusCode,
    /// For programs.
    #[schema(example = "wrong-answer")]
    pub code: &'static str,
    /// Names this refusal in the log and in the console.
    #[serde(rename = "ref", skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, example = "K7QM2XPD")]
    reference: Option<String>,
    /// For developers. Its wording may change.
    #[schema(value_type = String)]
    message: Cow<'static, str>,
    /// `no-puzzle` if only that route's own rate limit refuses the request.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false, example = "no-puzzle")]
    limit: Option<&'static str>,
    /// Work that buys a challenge now. Without it, a `rate-limited` is final.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    offer: Option<Box<OfferReply>>,
    #[serde(skip)]
    retry_after: Option<u64>,
}

impl ApiError {
    pub fn message(&self) -> &str {
        &self.message
    }

    pub fn new(
        status: StatusCode,
        code: &'static str,
        message: impl Into<Cow<'static, str>>,
    ) -> Self {
        Self {
            status,
            code,
            reference: None,
            message: message.into(),
            limit: None,
            offer: None,
            retry_after: None,
        }
    }

    pub fn with_reference(self, reference: Option<Reference>) -> Self {
        Self {
            reference: reference.map(|reference| reference.to_string()),
            ..self
        }
    }

    pub fn with_retry_after(self, seconds: u64) -> Self {
        Self {
            retry_after: Some(seconds),
            ..self
        }
    }

    pub fn bad_request(message: impl Into<Cow<'static, str>>) -> Self {
        Self::new(StatusCode::BAD_REQUEST, "bad-request", message)
    }

    pub fn unavailable() -> Self {
        let message = "the service cannot do this right now; try again shortly";
        Self::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", message).with_retry_after(1)
    }

    pub async fn not_found() -> Self {
        Self::new(StatusCode::NOT_FOUND, "not-found", "there is no such route")
    }

    pub async fn method_not_allowed() -> Self {
        let message =
            "this route does not take that method; the Allow header lists those that it does";
        Self::new(
            StatusCode::METHOD_NOT_ALLOWED,
            "method-not-allowed",
            message,
        )
    }

    fn origin_not_allowed(hostname: Option<String>, hint: Option<String>) -> Self {
        let message = match hostname {
            Some(name) => {
                let hint = hint
                    .unwrap_or_else(|| format!("if the page is yours, add '{name}' to hostnames"));
                format!("{name} is not among the hostnames of this site; {hint}")
            }
            None => "the Origin header names no host".into(),
        };
        Self::new(StatusCode::FORBIDDEN, "origin-not-allowed", message)
    }

    fn rate_limited(seconds: u64) -> Self {
        let message = format!("too many challenges from this address; try again in {seconds} s");
        Self::new(StatusCode::TOO_MANY_REQUESTS, "rate-limited", message).with_retry_after(seconds)
    }
}

impl From<Refused> for ApiError {
    fn from(refused: Refused) -> Self {
        Self::from(refused.refusal).with_reference(refused.reference)
    }
}

impl From<Refusal> for ApiError {
    fn from(refusal: Refusal) -> Self {
        match refusal {
            Refusal::UnknownSitekey => Self::new(
                StatusCode::BAD_REQUEST,
                "unknown-sitekey",
                "no site has this sitekey",
            ),
            Refusal::OriginNotAllowed { hostname, hint } => {
                Self::origin_not_allowed(hostname, hint)
            }
            Refusal::NoPuzzleDisabled => Self::new(
                StatusCode::FORBIDDEN,
                "no-puzzle-disabled",
                "this site does not offer the no-puzzle route",
            ),
            Refusal::RateLimited {
                seconds,
                limit,
                offer,
            } => Self {
                limit: (limit == Limit::NoPuzzle).then_some("no-puzzle"),
                offer: offer.map(|offer| Box::new(offer.into())),
                ..Self::rate_limited(seconds)
            },
            Refusal::Blocked {
                origin: RuleOrigin::Deny,
                ..
            } => Self::rate_limited(DENIED_SECONDS),
            Refusal::Blocked { .. } => Self::new(
                StatusCode::FORBIDDEN,
                "blocked",
                "a rule, or a block in the console, refuses this request",
            ),
            Refusal::PuzzleRequired => Self::new(
                StatusCode::CONFLICT,
                "puzzle-required",
                "this visitor needs a puzzle; ask again with another method",
            ),
            Refusal::EmptyAnswer => Self::bad_request("missing field `solution`"),
            Refusal::UnknownToken | Refusal::SiteRemoved => Self::new(
                StatusCode::GONE,
                "expired",
                "the token is unknown, spent or too old; ask for a new challenge",
            ),
            Refusal::WrongSolution | Refusal::BadWork | Refusal::TooEarly => Self::new(
                StatusCode::UNPROCESSABLE_ENTITY,
                "wrong-answer",
                "the answer is wrong; ask for a new challenge",
            ),
            Refusal::ScriptRequired | Refusal::NoScriptUsedUp => Self::new(
                StatusCode::FORBIDDEN,
                "blocked",
                "this site gives no pass without JavaScript at present",
            ),
            Refusal::NotGated => Self::new(
                StatusCode::BAD_REQUEST,
                "unknown-sitekey",
                "this site has no [site.gate]",
            ),
            Refusal::UntrustedProxy | Refusal::OtherOrigin => Self::new(
                StatusCode::FORBIDDEN,
                "origin-not-allowed",
                "only a page on the gated host itself may ask this",
            ),
            Refusal::UnknownId => Self::new(
                StatusCode::GONE,
                "expired",
                "the id is spent, too old, or for another site or hostname; ask for a new challenge",
            ),
            Refusal::Overloaded | Refusal::StoreFailed(_) | Refusal::Panicked => {
                Self::unavailable()
            }
        }
    }
}

impl IntoResponse for ApiError {
    fn into_response(self) -> Response {
        let retry_after = self.retry_after.map(|seconds| [(RETRY_AFTER, seconds)]);
        (self.status, retry_after, Json(ErrorReply { error: self })).into_response()
    }
}
