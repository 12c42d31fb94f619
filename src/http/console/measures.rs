//! `/console/api/blocks` and `/console/api/attacks`: list, start and end.

use axum::Json;
use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Api, ApiError, Result, config_lines, find_site, read_json, site_key, unavailable};
use crate::clock::{SECOND, rfc3339};
use crate::config::Config;
use crate::console::{MAX_BLOCKS, MAX_DURATION, Measure, MeasureKind, Target};
use crate::policy::site::Site;

const MAX_SECONDS: u64 = MAX_DURATION / SECOND;

/// An unknown field is refused, since a misspelt `site` would act on all sites.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    network: Option<String>,
    seconds: u64,
    site: Option<String>,
}

pub(super) async fn blocks(State(api): State<Api>) -> Result<Json<Value>> {
    Ok(Json(json!({ "blocks": list(&api, is_block).await? })))
}

pub(super) async fn attacks(State(api): State<Api>) -> Result<Json<Value>> {
    Ok(Json(json!({ "attacks": list(&api, is_attack).await? })))
}

pub(super) async fn start_block(State(api): State<Api>, body: Body) -> Result<Json<Value>> {
    let (request, config): (Request, _) = (read_json(body).await?, api.0.config());
    let network = request.network.as_deref().unwrap_or_default();
    let target = Target::parse(network, &config.rules.geoip).map_err(ApiError::bad_request)?;
    start(&api, MeasureKind::Block(target), &request).await
}

pub(super) async fn start_attack(State(api): State<Api>, body: Body) -> Result<Json<Value>> {
    let request: Request = read_json(body).await?;
    if request.network.is_some() {
        return Err(ApiError::bad_request(
            "\"under attack\" is for every network; leave out `network`",
        ));
    }
    start(&api, MeasureKind::UnderAttack, &request).await
}

pub(super) async fn end_block(
    State(api): State<Api>,
    Path(id): Path<String>,
) -> Result<Json<Value>> {
    end(&api, &id, is_block).await
}

pub(super) async fn end_attack(
    State(api): State<Api>,
    Path(id): Path<String>,
) -> Result<Json<Value>> {
    end(&api, &id, is_attack).await
}

fn is_block(measure: &Measure) -> bool {
    !is_attack(measure)
}

fn is_attack(measure: &Measure) -> bool {
    measure.kind == MeasureKind::UnderAttack
}

async fn list(api: &Api, is_of_kind: fn(&Measure) -> bool) -> Result<Vec<Value>> {
    let (config, measures) = (
        api.0.config(),
        api.console().measures().await.map_err(unavailable)?,
    );
    let wanted = measures.iter().filter(|measure| is_of_kind(measure));
    Ok(wanted.map(|measure| describe(&config, measure)).collect())
}

async fn start(api: &Api, kind: MeasureKind, request: &Request) -> Result<Json<Value>> {
    let config = api.0.config();
    let site = find_site(&config, request.site.as_deref())?;
    if site.is_none() && request.site.is_some() {
        return Err(ApiError::bad_request(
            "site is empty; leave it out to act on all sites",
        ));
    }
    if site.is_some_and(Site::is_test) {
        return Err(ApiError::bad_request(
            "test keys have a fixed outcome; choose another site",
        ));
    }
    if !(1..=MAX_SECONDS).contains(&request.seconds) {
        return Err(ApiError::bad_request(format!(
            "seconds must be from 1 to {MAX_SECONDS}, which is 30 days"
        )));
    }
    let started = api.console().start(
        kind,
        site.map(|site| site.quota_id),
        request.seconds * SECOND,
    );
    let measure = started.await.map_err(unavailable)?.ok_or_else(|| {
        ApiError::bad_request(format!("{MAX_BLOCKS} blocks are in force, which is the most; move some into a list in the config"))
    })?;
    log(&config, &measure, "started");
    Ok(Json(describe(&config, &measure)))
}

async fn end(api: &Api, id: &str, is_of_kind: fn(&Measure) -> bool) -> Result<Json<Value>> {
    let matches = |measure: &Measure| id_of(measure) == id && is_of_kind(measure);
    let measure = api.console().end(matches).await.map_err(unavailable)?;
    let gone = || {
        ApiError::new(
            StatusCode::NOT_FOUND,
            "not-found",
            "it has ended already, or the id is wrong",
        )
    };
    let (config, measure) = (api.0.config(), measure.ok_or_else(gone)?);
    log(&config, &measure, "ended");
    Ok(Json(describe(&config, &measure)))
}

fn id_of(measure: &Measure) -> String {
    format!("{:016x}", measure.id)
}

fn log(config: &Config, measure: &Measure, verb: &str) {
    let site = measure.site.map(|site| site_key(config, site));
    let what = measure.target().map_or("\"under attack\"", |_| "a block");
    tracing::warn!(
        id = id_of(measure),
        network = measure.target().map(|target| target.to_string()),
        site = site.as_deref(),
        until = rfc3339(measure.until),
        "the console {verb} {what}"
    );
}

fn describe(config: &Config, measure: &Measure) -> Value {
    json!({
        "id": id_of(measure),
        "network": measure.target().map(|target| target.to_string()),
        "site": measure.site.map(|site| site_key(config, site)),
        "until": rfc3339(measure.until),
        "lines": config_lines::of(config, measure),
    })
}
