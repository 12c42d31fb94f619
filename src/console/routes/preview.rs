//! `POST /console/api/preview`: a picture of a puzzle that nobody can answer.

use std::net::Ipv4Addr;
use std::thread;
use std::time::Instant;

use axum::Extension;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::response::IntoResponse;
use rand::seq::IndexedRandom;
use serde::Deserialize;
use serde_json::{Value, json};
use tokio::sync::oneshot;

use super::api::{Result, Shared, read_json};
use super::caller::Caller;
use crate::config::CheckedSite;
use crate::policy::site::{Fields, Site};
use crate::render::ContactSheet;
use crate::site_id::SiteId;
use crate::web::ApiError;

/// Previews are drawn one at a time, and each is followed by a pause this many times as long. They thus
/// take at most a quarter of one core from the challenges.
const PAUSE_FACTOR: u32 = 3;
pub const MAX_WAITING_PREVIEWS: usize = 16;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    puzzle: Option<Value>,
    symbols: Option<Value>,
    distortion: Option<Value>,
}

pub(super) async fn preview(
    State(console): Shared,
    Extension(caller): Extension<Caller>,
    body: Body,
) -> Result<impl IntoResponse> {
    let Request {
        puzzle,
        symbols,
        distortion,
    } = read_json(body).await?;
    let fields = json!({ "name": "preview", "hostnames": "localhost", "puzzle": puzzle, "symbols": symbols, "distortion": distortion });
    let mut settings = Fields::default();
    settings.patch(fields.as_object().expect("an object"));
    let checked = CheckedSite::read("", &settings);
    let site = checked
        .map_err(|problems| ApiError::bad_request(problems.0.join("\n")))?
        .site;

    let asker = SiteId::of(caller.own_key().unwrap_or_default());
    let turn = console
        .previews
        .turn(asker, Ipv4Addr::LOCALHOST.into())
        .await;
    let (turn, (done, drawn)) = (turn.ok_or_else(ApiError::unavailable)?, oneshot::channel());
    tokio::task::spawn_blocking(move || {
        let start = Instant::now();
        let _ = done.send(draw(&site));
        thread::sleep(start.elapsed() * PAUSE_FACTOR);
        drop(turn);
    });
    let png = drawn
        .await
        .ok()
        .flatten()
        .ok_or_else(ApiError::unavailable)?;
    Ok(([(CONTENT_TYPE, "image/png")], png))
}

fn draw(site: &Site) -> Option<Vec<u8>> {
    let rng = &mut rand::rng();
    let puzzle = site.kind.generate(site.blanks, rng);
    let picture = site.packs.choose(rng)?.draw(&puzzle, site.distortion, rng);
    let mut sheet = ContactSheet::new(1, 1, 2);
    sheet.add(0, 0, &puzzle, &picture);
    sheet.to_png().ok()
}
