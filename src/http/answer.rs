//! `POST /answer`

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use axum::Json;
use axum::extract::{Request, State};
use serde::de::{MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, Serialize};
use utoipa::ToSchema;

use super::Api;
use crate::flow::{AnswerInput, Receipt};
use crate::puzzle::Answer;
use crate::web::{ApiError, ErrorReply};

#[derive(Deserialize, ToSchema)]
pub struct AnswerRequest {
    token: String,
    /// Needed for a puzzle. Only a test challenge is answered with neither this nor `work`.
    solution: Option<Solution>,
    /// One number for each part of the challenge's work.
    work: Option<Vec<u64>>,
    /// Only tells the console whose visitor this was, if the token has expired.
    #[serde(default, deserialize_with = "any_text")]
    #[schema(value_type = Option<String>)]
    sitekey: Option<String>,
}

/// The field decides nothing, so a value of another type is no error.
fn any_text<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<String>, D::Error> {
    let value = serde_json::Value::deserialize(deserializer)?;
    Ok(value.as_str().map(str::to_owned))
}

#[derive(ToSchema)]
#[serde(untagged)]
enum Solution {
    /// Sudoku: the value of each blank, from 1, under its cell number.
    Cells(BTreeMap<CellNumber, u64>),
    /// Match: the numbers of the picked tiles.
    Tiles(Vec<u64>),
}

#[derive(Deserialize, ToSchema, PartialEq, Eq, PartialOrd, Ord)]
#[schema(value_type = String, pattern = "^(0|[1-9][0-9]{0,18})$")]
struct CellNumber(u64);

/// Hand-written, because an untagged enum cannot read numbers from keys, and its errors name no cause.
impl<'de> Deserialize<'de> for Solution {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Shape;

        impl<'de> Visitor<'de> for Shape {
            type Value = Solution;

            fn expecting(&self, f: &mut fmt::Formatter) -> fmt::Result {
                f.write_str("an object of cells and values, or a list of tiles")
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Solution, A::Error> {
                Deserialize::deserialize(serde::de::value::MapAccessDeserializer::new(map))
                    .map(Solution::Cells)
            }

            fn visit_seq<A: SeqAccess<'de>>(self, seq: A) -> Result<Solution, A::Error> {
                Deserialize::deserialize(serde::de::value::SeqAccessDeserializer::new(seq))
                    .map(Solution::Tiles)
            }
        }

        deserializer.deserialize_any(Shape)
    }
}

impl From<AnswerRequest> for AnswerInput {
    fn from(
        AnswerRequest {
            token,
            solution,
            work,
            sitekey,
        }: AnswerRequest,
    ) -> Self {
        let solution = solution.map(|solution| match solution {
            Solution::Cells(cells) => {
                Answer::from_cells(cells.into_iter().map(|(cell, value)| (cell.0, value)))
            }
            Solution::Tiles(tiles) => Answer::from_tiles(tiles),
        });
        Self {
            token,
            solution,
            work,
            sitekey,
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct AnswerReply {
    /// For the form, and from there for `/verify`.
    #[schema(pattern = "^[A-Za-z0-9_-]{100,256}$")]
    verification_id: String,
    /// Seconds.
    #[schema(value_type = u32)]
    expires_in: u64,
    /// Only where the site sets `remember`. Sent with the next `/challenge`, it makes that silent.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(nullable = false)]
    receipt: Option<String>,
}

/// Answer a challenge, once
#[utoipa::path(
    post,
    path = "/answer",
    request_body = AnswerRequest,
    responses(
        (status = 200, description = "The answer is right", body = AnswerReply),
        (status = 400, description = "`bad-request`; the token is not spent", body = ErrorReply),
        (status = 403, description = "`blocked`; the token is spent", body = ErrorReply),
        (status = 409, description = "`puzzle-required`: `silent_per_hour` was used up meanwhile", body = ErrorReply),
        (status = 410, description = "`expired`", body = ErrorReply),
        (status = 413, description = "`too-large`", body = ErrorReply),
        (status = 422, description = "`wrong-answer`; the token is spent", body = ErrorReply),
        (status = 429, description = "`rate-limited`, for an address in `deny`; the token is spent", body = ErrorReply),
        (status = 503, description = "`unavailable`", body = ErrorReply),
    ),
)]
pub(super) async fn answer(
    State(api): State<Arc<Api>>,
    request: Request,
) -> Result<Json<AnswerReply>, ApiError> {
    let (head, body) = request.into_parts();
    api.telemetry
        .metrics
        .timed("answer", async {
            let config = api.sites.config().await;
            let address = api.address(&config, &head);
            let request: AnswerRequest = api.read_json("answer", Some(address), body).await?;
            let issued = api
                .flow
                .answers
                .answer(&config, request.into(), address)
                .await?;
            Ok(Json(AnswerReply {
                verification_id: issued.id,
                expires_in: issued.expires_in.as_secs(),
                receipt: issued.receipt.map(Receipt::text),
            }))
        })
        .await
}
