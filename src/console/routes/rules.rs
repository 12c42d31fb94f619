//! `/console/api/blocks` and `/console/api/attacks`: list, start and end.

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::{Value, json};

use super::api::{Result, Shared, find_site, read_json, site_key, unavailable};
use crate::clock::{SECOND, rfc3339};
use crate::config::Config;
use crate::console::config_lines;
use crate::policy::address::Target;
use crate::policy::site::Site;
use crate::policy::{Action, Changed, MAX_BLOCKS, MAX_DURATION, RuleRecord};
use crate::web::ApiError;

const MAX_SECONDS: u64 = MAX_DURATION / SECOND;

/// An unknown field is refused, since a misspelt `site` would act on all sites.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    network: Option<String>,
    seconds: u64,
    site: Option<String>,
}

/// The two lists of the console's rules, each of which has the same three routes.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum List {
    Blocks,
    Attacks,
}

impl List {
    pub fn name(self) -> &'static str {
        match self {
            Self::Blocks => "blocks",
            Self::Attacks => "attacks",
        }
    }

    fn has(self, rule: &RuleRecord) -> bool {
        matches!(
            (self, &rule.action),
            (Self::Blocks, Action::Block(_)) | (Self::Attacks, Action::UnderAttack)
        )
    }
}

pub(super) async fn list(
    State(console): Shared,
    Extension(list): Extension<List>,
) -> Result<Json<Value>> {
    let (config, rules) = (
        console.config.get(),
        console.rules.list().await.map_err(unavailable)?,
    );
    let wanted = rules.iter().filter(|rule| list.has(rule));
    Ok(Json(
        json!({ list.name(): Vec::from_iter(wanted.map(|rule| describe(&config, rule))) }),
    ))
}

pub(super) async fn start(
    State(console): Shared,
    Extension(list): Extension<List>,
    body: Body,
) -> Result<Json<Value>> {
    let (request, config): (Request, _) = (read_json(body).await?, console.config.get());
    let action = match (list, request.network.as_deref()) {
        (List::Blocks, network) => {
            Target::parse(network.unwrap_or_default(), &config.rules.geoip).map(Action::Block)
        }
        (List::Attacks, None) => Ok(Action::UnderAttack),
        (List::Attacks, Some(_)) => {
            Err("\"under attack\" is for every network; leave out `network`".into())
        }
    };
    let action = action.map_err(ApiError::bad_request)?;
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
    let started = console
        .rules
        .start(action, site.map(|site| site.id), request.seconds * SECOND);
    let changed = started.await.map_err(unavailable)?.ok_or_else(|| {
        ApiError::bad_request(format!("{MAX_BLOCKS} blocks are in force, which is the most; move some into a list in the config"))
    })?;
    confirm(&config, changed, "started", "a restart will end it")
}

pub(super) async fn end(
    State(console): Shared,
    Extension(list): Extension<List>,
    Path(id): Path<String>,
) -> Result<Json<Value>> {
    let matches = |rule: &RuleRecord| id_of(rule) == id && list.has(rule);
    let changed = console.rules.end(matches).await.map_err(unavailable)?;
    let gone = || {
        ApiError::new(
            StatusCode::NOT_FOUND,
            "not-found",
            "it has ended already, or the id is wrong",
        )
    };
    confirm(
        &console.config.get(),
        changed.ok_or_else(gone)?,
        "ended",
        "a restart will bring it back",
    )
}

fn id_of(rule: &RuleRecord) -> String {
    format!("{:016x}", rule.id)
}

/// Logs a change, and tells the operator whether it is saved.
fn confirm(
    config: &Config,
    Changed { rule, saved }: Changed,
    verb: &str,
    if_unsaved: &str,
) -> Result<Json<Value>> {
    let site = rule.site.map(|site| site_key(config, site));
    let what = rule.target().map_or("\"under attack\"", |_| "a block");
    tracing::warn!(
        id = id_of(&rule),
        network = rule.target().map(|target| target.to_string()),
        site,
        until = rfc3339(rule.until),
        "the console {verb} {what}"
    );
    saved
        .map(|()| Json(describe(config, &rule)))
        .map_err(|cause| {
            let message =
                format!("{what} has {verb}, but that is not saved, so {if_unsaved}: {cause}");
            ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "not-saved", message)
        })
}

fn describe(config: &Config, rule: &RuleRecord) -> Value {
    json!({
        "id": id_of(rule),
        "network": rule.target().map(|target| target.to_string()),
        "site": rule.site.map(|site| site_key(config, site)),
        "until": rfc3339(rule.until),
        "lines": config_lines::of(config, rule),
    })
}
