//! `GET /console/api/sites` and `GET /console/api/setup`. Both work while the store is down.

use axum::Json;
use axum::extract::{RawQuery, State};
use serde_json::{Value, json};

use super::api::{Result, Shared, find_site, parameter};
use crate::clock::rfc3339;
use crate::console::checks;
use crate::console::history::{History, Scope};
use crate::policy::site::Site;

pub(super) async fn sites(State(console): Shared) -> Json<Value> {
    let config = console.config.get();
    let settings = config.startup.console.unwrap_or_default();
    let history = match (&config.startup.store.redis, &config.startup.data_dir) {
        (Some(_), _) => "redis",
        (None, Some(_)) => "disk",
        (None, None) => "memory",
    };
    let sites = config.sites.distinct().map(|site| {
        json!({
            "key": site.label(),
            "kind": kind(site),
            "hostnames": Vec::from_iter(site.hostnames.iter().map(ToString::to_string)),
            "mode": site.mode.name(),
            "gate": site.gate.as_ref().map(|gate| json!({ "enforce": gate.enforce })),
        })
    });
    Json(json!({
        "history": history,
        "has_own_address": settings.listen.is_some(),
        "sites": Vec::from_iter(sites),
    }))
}

fn kind(site: &Site) -> &'static str {
    if site.is_demo() {
        "demo"
    } else if site.is_test() {
        "test"
    } else {
        "site"
    }
}

pub(super) async fn setup(
    State(console): Shared,
    RawQuery(query): RawQuery,
) -> Result<Json<Value>> {
    let (config, history) = (console.config.get(), &console.history);
    let site = find_site(&config, parameter(query.as_deref(), "site").as_deref())?;
    history.catch_up().await;
    let checks = checks::all(&config, history, &console.rules, &console.storage, site).await;
    let site = match site {
        Some(site) => usage(history, site).await,
        None => None,
    };
    Ok(Json(json!({ "checks": checks, "site": site })))
}

async fn usage(history: &History, site: &Site) -> Option<Value> {
    let status = history.head(Scope::Site(site.id)).await.ok()?.status;
    let secrets = (1..).zip(&site.secrets).filter(|_| kind(site) == "site");
    let secrets = secrets.map(|(position, secret)| {
        json!({ "position": position, "last_used": status.last_use(secret).map(rfc3339) })
    });
    Some(json!({
        "has_traffic": status.last_challenge.is_some(),
        "secrets": Vec::from_iter(secrets),
    }))
}
