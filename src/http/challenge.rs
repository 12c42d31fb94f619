//! `POST /challenge`

use std::sync::{Arc, LazyLock};

use axum::extract::{Request, State};
use axum::http::header::ORIGIN;
use axum::response::Response;
use base64::Engine;
use base64::engine::general_purpose::PAD;
use base64::engine::simd::Simd;
use serde::{Deserialize, Deserializer, Serialize, de};
use utoipa::ToSchema;
use uuid::Uuid;

use super::error::{ApiError, ErrorReply};
use super::json::{self, Verbatim};
use super::{App, client};
use crate::guard::Method;
use crate::puzzle::{Match, Puzzle};
use crate::render::Picture;
use crate::service::{Ask, Issued, Task};

static BASE64: LazyLock<Simd> = LazyLock::new(|| Simd::standard(PAD));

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
    /// `work` is the route without a puzzle.
    method: Option<Method>,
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
struct ChallengeReply<'a> {
    token: Uuid,
    /// Seconds.
    expires_in: u32,
    #[serde(flatten)]
    task: TaskReply<'a>,
    #[schema(required)]
    work: Option<WorkReply>,
    /// Whether the site offers `"method": "work"`.
    no_puzzle: bool,
}

#[derive(Serialize, ToSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
enum TaskReply<'a> {
    Sudoku {
        size: usize,
        /// A box's rows and columns.
        #[serde(rename = "box")]
        #[schema(value_type = Vec<u32>)]
        box_shape: [u8; 2],
        /// Cell numbers, row by row from 0.
        #[schema(value_type = Vec<u32>)]
        blanks: Vec<u8>,
        monochrome: bool,
        /// A 666×666 PNG, as a data URL.
        #[schema(value_type = String)]
        image: Verbatim<'a>,
        /// The symbols in the order of their values: a PNG strip of 160 px squares, as a data URL.
        #[schema(value_type = String)]
        candidates: Verbatim<'a>,
    },
    Match {
        rows: usize,
        columns: usize,
        monochrome: bool,
        /// A 666×666 PNG, as a data URL.
        #[schema(value_type = String)]
        image: Verbatim<'a>,
    },
    Work {
        /// Seconds. An earlier answer is a wrong one.
        wait: u32,
    },
    Test,
}

#[derive(Serialize, ToSchema)]
struct WorkReply {
    #[schema(example = "pbkdf2-sha256")]
    algorithm: &'static str,
    seed: String,
    iterations: u32,
    parts: u32,
    difficulty: u32,
}

/// Ask for a challenge
#[utoipa::path(
    post,
    path = "/challenge",
    request_body = ChallengeRequest,
    responses(
        (status = 200, description = "A challenge, good for one answer", body = ChallengeReply),
        (status = 400, description = "`bad-request` or `unknown-sitekey`", body = ErrorReply),
        (status = 403, description = "`origin-not-allowed` or `no-puzzle-disabled`", body = ErrorReply),
        (status = 413, description = "`too-large`", body = ErrorReply),
        (status = 429, description = "`rate-limited`", body = ErrorReply, headers(("Retry-After" = u64, description = "Seconds"))),
        (status = 503, description = "`unavailable`", body = ErrorReply),
    ),
)]
pub(super) async fn challenge(
    State(app): State<Arc<App>>,
    request: Request,
) -> Result<Response, ApiError> {
    let (head, body) = request.into_parts();
    app.timed("challenge", async {
        let ChallengeRequest {
            sitekey,
            action,
            cdata,
            method,
        } = json::read(&app, "challenge", body).await?;
        let origin = head
            .headers
            .get(ORIGIN)
            .map(|origin| String::from_utf8_lossy(origin.as_bytes()).into());
        let address = client::address(&app, &head);
        let ask = Ask {
            sitekey,
            action,
            cdata,
            method: method.unwrap_or_default(),
            origin,
            address,
        };
        Ok(reply(&app.service.challenge(ask).await?))
    })
    .await
}

fn reply(issued: &Issued) -> Response {
    let (mut image, mut strip) = (String::new(), "");
    if let Task::Puzzle(_, picture) = &issued.task {
        (image, strip) = (
            data_url(picture),
            picture.strip.as_deref().unwrap_or_default(),
        );
    }
    let task = match &issued.task {
        Task::Puzzle(Puzzle::Sudoku(sudoku), picture) => TaskReply::Sudoku {
            size: sudoku.size(),
            box_shape: sudoku.box_shape(),
            blanks: sudoku.blanks(),
            monochrome: picture.monochrome,
            image: Verbatim(&image),
            candidates: Verbatim(strip),
        },
        Task::Puzzle(Puzzle::Match(_), picture) => TaskReply::Match {
            rows: Match::ROWS,
            columns: Match::COLUMNS,
            monochrome: picture.monochrome,
            image: Verbatim(&image),
        },
        Task::Wait { seconds } => TaskReply::Work { wait: *seconds },
        Task::Test { .. } => TaskReply::Test,
    };
    let work = issued.work.map(|work| WorkReply {
        algorithm: "pbkdf2-sha256",
        seed: issued.token.seed(),
        iterations: work.iterations.get(),
        parts: work.parts,
        difficulty: work.difficulty,
    });
    let reply = ChallengeReply {
        token: issued.token.0,
        expires_in: issued.expires_in,
        task,
        work,
        no_puzzle: issued.offers_no_puzzle,
    };
    json::reply(&reply, image.len() + strip.len())
}

fn data_url(picture: &Picture) -> String {
    let mut url = String::with_capacity(32 + picture.png.len().div_ceil(3) * 4);
    url.push_str("data:image/png;base64,");
    BASE64.encode_string(&picture.png, &mut url);
    url
}
