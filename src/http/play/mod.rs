//! The practice page. It issues no token and no id.

mod throttle;

use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::{RawQuery, State};
use axum::http::request::Parts;
use axum::routing::get;
use axum::{Json, Router};
use minijinja::context;
use serde::Serialize;

use super::error::ApiError;
use super::pages::{self, File, Html, embed};
use super::{App, client};
use crate::puzzle::practice::{Level, Practice, Size};
use throttle::Throttle;

/// After this long a puzzle goes out with the clues that it has.
const TIME_LIMIT: Duration = Duration::from_millis(900);

const FILES: &[File] = embed!("play":
    "board.js", "game.js", "keys.js", "main.js", "play.css", "puzzle.js", "storage.js", "timeline.js", "timer.js"
);

pub(super) fn routes(app: Arc<App>, has_demo: bool) -> Router {
    Router::new()
        .route(
            "/play",
            get(Html::render("play.html", context! { has_demo })),
        )
        .route(
            "/play/",
            get(async |RawQuery(query)| pages::redirect("../play", query)),
        )
        .route("/play/new", get(new_game))
        .with_state((app, Arc::default()))
        .merge(pages::files("play", FILES))
}

#[derive(Serialize)]
struct Game {
    size: u8,
    #[serde(rename = "box")]
    box_shape: [u8; 2],
    clues: Vec<u8>,
    solution: Vec<u8>,
}

async fn new_game(
    State((app, throttle)): State<(Arc<App>, Arc<Throttle>)>,
    request: Parts,
) -> Result<Json<Game>, ApiError> {
    let query = request.uri.query().unwrap_or_default();
    let size = choice(query, "size", &Size::ALL, Size::name)?.unwrap_or(Size::Nine);
    let level = choice(query, "level", &Level::ALL, Level::name)?.unwrap_or(Level::Easy);
    let client = client::address(&app, &request).into();
    let generating = throttle.run(client, move || {
        let start = Instant::now();
        Practice::generate(size, level, &mut rand::rng(), || {
            start.elapsed() < TIME_LIMIT
        })
    });
    let practice = generating.await.ok_or_else(ApiError::unavailable)?;
    let box_shape = practice.box_shape();
    Ok(Json(Game {
        size: box_shape[0] * box_shape[1],
        box_shape,
        clues: practice.clues().to_vec(),
        solution: practice.solution().to_vec(),
    }))
}

fn choice<T: Copy>(
    query: &str,
    field: &str,
    all: &[T],
    name: fn(T) -> &'static str,
) -> Result<Option<T>, ApiError> {
    let parse = |given: String| {
        all.iter()
            .copied()
            .find(|&option| name(option) == given)
            .ok_or_else(|| {
                let names: Vec<_> = all.iter().copied().map(name).collect();
                ApiError::bad_request(format!("`{field}` must be one of {}", names.join(", ")))
            })
    };
    pages::field(query.as_bytes(), field).map(parse).transpose()
}
