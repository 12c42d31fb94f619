//! `POST /challenge`

use std::sync::Arc;

use axum::Json;
use axum::extract::{Request, State};
use serde::{Deserialize, Deserializer, Serialize, de};
use utoipa::ToSchema;
use uuid::Uuid;

use super::Api;
use crate::flow::{ChallengeInput, Issued, Payment, Receipt, Task};
use crate::policy::{Method, Visitor};
use crate::web::{ApiError, ErrorReply, WorkReply};

#[derive(Deserialize, ToSchema)]
pub struct ChallengeRequest {
    /// Left out, it means the first site.
    sitekey: Option<String>,
    /// Returned by `/verify`.
    #[serde(default, deserialize_with = "label::<32, _>")]
    #[schema(value_type = Option<String>, pattern = "^[A-Za-z0-9_-]*$", max_length = 32)]
    action: String,
    /// Returned by `/verify`.
    #[serde(default, deserialize_with = "label::<255, _>")]
    #[schema(value_type = Option<String>, pattern = "^[A-Za-z0-9_-]*$", max_length = 255)]
    cdata: String,
    /// `work` is the route without a puzzle. `silent` means "only if I need neither".
    method: Option<Method>,
    /// From the latest `/answer`. A bad, spent or late one counts as none.
    #[serde(default, deserialize_with = "receipt")]
    #[schema(value_type = Option<String>)]
    receipt: Option<Receipt>,
    /// True for every challenge of a visit but its first. It changes only what is counted.
    again: Option<bool>,
    /// The work for a 429's `offer`. A bad, spent or late one counts as none.
    paid: Option<PaymentRequest>,
}

#[derive(Deserialize, ToSchema)]
struct PaymentRequest {
    /// The offer's `id`.
    offer: String,
    /// One number for each part of the offer's work.
    work: Vec<u64>,
}

impl PaymentRequest {
    fn parse(self) -> Option<Payment> {
        Some(Payment {
            offer: u128::from_str_radix(&self.offer, 16).ok()?,
            work: self.work,
        })
    }
}

fn receipt<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Receipt>, D::Error> {
    let value = serde_json::Value::deserialize(deserializer)?;
    Ok(value.as_str().and_then(Receipt::parse))
}

fn label<'de, const MAX: usize, D: Deserializer<'de>>(deserializer: D) -> Result<String, D::Error> {
    let text = Option::<String>::deserialize(deserializer)?.unwrap_or_default();
    let fits = text.len() <= MAX
        && text
            .bytes()
            .all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    fits.then_some(text).ok_or_else(|| {
        de::Error::custom(format!(
            "must be at most {MAX} of the characters A-Za-z0-9_-"
        ))
    })
}

#[derive(Serialize, ToSchema)]
pub(super) struct ChallengeReply {
    token: Uuid,
    /// Seconds.
    #[schema(value_type = u32)]
    expires_in: u64,
    #[serde(flatten)]
    task: Task,
    #[schema(required)]
    work: Option<WorkReply>,
    /// Whether the site offers `"method": "work"`.
    no_puzzle: bool,
}

/// Ask for a challenge
#[utoipa::path(
    post,
    path = "/challenge",
    request_body = ChallengeRequest,
    responses(
        (status = 200, description = "A challenge, good for one answer", body = ChallengeReply),
        (status = 400, description = "`bad-request` or `unknown-sitekey`", body = ErrorReply),
        (status = 403, description = "`origin-not-allowed`, `no-puzzle-disabled` or `blocked`", body = ErrorReply),
        (status = 409, description = "`puzzle-required`, only for the method `silent`", body = ErrorReply),
        (status = 413, description = "`too-large`", body = ErrorReply),
        (status = 429, description = "`rate-limited`, with an `offer` unless it is final", body = ErrorReply, headers(("Retry-After" = u64, description = "Seconds"))),
        (status = 503, description = "`unavailable`", body = ErrorReply),
    ),
)]
pub(super) async fn challenge(
    State(api): State<Arc<Api>>,
    request: Request,
) -> Result<Json<ChallengeReply>, ApiError> {
    let (head, body) = request.into_parts();
    api.telemetry
        .metrics
        .timed("challenge", async {
            let config = api.sites.config().await;
            let address = api.address(&config, &head);
            let request: ChallengeRequest = api.read_json("challenge", Some(address), body).await?;
            let input = ChallengeInput {
                sitekey: request.sitekey.unwrap_or_default(),
                action: request.action,
                cdata: request.cdata,
                method: request.method.unwrap_or_default(),
                receipt: request.receipt,
                payment: request.paid.and_then(PaymentRequest::parse),
                again: request.again.unwrap_or_default(),
                visitor: Visitor {
                    address,
                    headers: Box::new(head.headers),
                },
            };
            Ok(Json(
                api.flow.challenges.issue(&config, &input).await?.into(),
            ))
        })
        .await
}

impl From<Issued> for ChallengeReply {
    fn from(issued: Issued) -> Self {
        Self {
            token: issued.token.0,
            expires_in: issued.expires_in.as_secs(),
            task: issued.task,
            work: issued
                .work
                .map(|work| WorkReply::new(work, issued.token.seed())),
            no_puzzle: issued.offers_no_puzzle,
        }
    }
}
