//! `/console/api/blocks` and `/console/api/attacks`: list, start and end.

use axum::Json;
use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use serde::Deserialize;
use serde_json::{Value, json};

use super::{Api, ApiError, Result, find_site, read_json, rfc3339, site_key, unavailable};
use crate::clock::SECOND;
use crate::config::Config;
use crate::console::{MAX_MEASURES, Measure, MeasureKind, Target};
use crate::guard::Work;

const MAX_SECONDS: u64 = 30 * 86_400;

/// An unknown field is refused, since a misspelt `site` would act on all sites.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    network: Option<String>,
    seconds: u64,
    site: Option<String>,
}

pub(super) async fn blocks(State(api): State<Api>) -> Result<Json<Value>> {
    Ok(Json(json!({ "blocks": list(&api, true).await? })))
}

pub(super) async fn attacks(State(api): State<Api>) -> Result<Json<Value>> {
    Ok(Json(json!({ "attacks": list(&api, false).await? })))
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
    end(&api, &id, true).await
}

pub(super) async fn end_attack(
    State(api): State<Api>,
    Path(id): Path<String>,
) -> Result<Json<Value>> {
    end(&api, &id, false).await
}

async fn list(api: &Api, blocks: bool) -> Result<Vec<Value>> {
    let (config, measures) = (
        api.0.config(),
        api.console().measures().await.map_err(unavailable)?,
    );
    let wanted = measures
        .iter()
        .filter(|measure| target(measure).is_some() == blocks);
    Ok(wanted.map(|measure| describe(&config, measure)).collect())
}

async fn start(api: &Api, kind: MeasureKind, request: &Request) -> Result<Json<Value>> {
    let config = api.0.config();
    let site = find_site(&config, request.site.as_deref())?;
    if site.is_some_and(|site| site.secrets.is_empty()) {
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
        ApiError::bad_request(format!("{MAX_MEASURES} blocks are in force, which is the most; move some into a list in the config"))
    })?;
    log(&config, &measure, "started");
    Ok(Json(describe(&config, &measure)))
}

async fn end(api: &Api, id: &str, is_block: bool) -> Result<Json<Value>> {
    let is_it = |measure: &Measure| id_of(measure) == id && target(measure).is_some() == is_block;
    let measure = api.console().end(is_it).await.map_err(unavailable)?;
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

fn target(measure: &Measure) -> Option<Target> {
    match measure.kind {
        MeasureKind::Block(target) => Some(target),
        MeasureKind::UnderAttack => None,
    }
}

fn log(config: &Config, measure: &Measure, verb: &str) {
    let site = measure.site.map(|site| site_key(config, site));
    let what = target(measure).map_or("\"under attack\"", |_| "a block");
    tracing::warn!(
        id = id_of(measure),
        network = target(measure).map(|target| target.to_string()),
        site = site.as_deref(),
        until = rfc3339(measure.until),
        "the console {verb} {what}"
    );
}

fn describe(config: &Config, measure: &Measure) -> Value {
    json!({
        "id": id_of(measure),
        "network": target(measure).map(|target| target.to_string()),
        "site": measure.site.map(|site| site_key(config, site)),
        "until": rfc3339(measure.until),
        "lines": lasting_lines(config, measure),
    })
}

/// The config that has the same effect for good.
fn lasting_lines(config: &Config, measure: &Measure) -> String {
    let site = measure.site.and_then(|site| config.sites.by_id(site));
    let Some(target) = target(measure) else {
        let limits = config.limits_of(site.unwrap_or(&config.sites.configured[0]));
        let work = (limits.base_work + limits.surge_work).min(Work::MAX_SECONDS);
        let place = site.map_or("each [[site]]".into(), |site| {
            format!("the [[site]] {}", site.key)
        });
        return format!(
            "# In {place}, in place of these keys if it has them:\nmode = \"puzzle\"\nremember = 0\nwork = \"adaptive\"\n\n[site.limits]\nbase_work = {work}"
        );
    };
    let heading = match site {
        Some(site) => format!(
            "# Below the keys of the [[site]] {}, as its first rule:\n[[site.rule]]",
            site.key
        ),
        None => {
            "# As the first [[rule]], or at the end of a config that has none:\n[[rule]]".into()
        }
    };
    let key = match target {
        Target::Range(_) => "ranges",
        Target::Asn(_) => "asn",
        Target::Country(_) => "country",
    };
    format!("{heading}\nname = \"block {target}\"\n{key} = \"{target}\"\nthen = \"block\"")
}
