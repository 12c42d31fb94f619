//! `GET /console/api/sites` and `GET /console/api/setup`. Both work while the store is down.

use axum::Json;
use axum::extract::{RawQuery, State};
use serde_json::{Value, json};

use super::{Api, Result, find_site, parameter};
use crate::clock::rfc3339;
use crate::console::{Console, Scope};
use crate::policy::site::Site;

pub(super) async fn sites(State(api): State<Api>) -> Json<Value> {
    let config = api.0.config();
    let settings = config.startup.console.clone().unwrap_or_default();
    let history = match (&config.startup.store.redis, &settings.data_dir) {
        (Some(_), _) => "redis",
        (None, Some(_)) => "disk",
        (None, None) => "memory",
    };
    let sites = config.sites.counted().filter_map(|(_, key)| {
        let site = config.sites.by_counted_key(key)?;
        Some(json!({
            "key": key,
            "kind": kind(site),
            "hostnames": Vec::from_iter(site.hostnames.iter().map(ToString::to_string)),
            "mode": site.mode.name(),
        }))
    });
    Json(json!({
        "history": history,
        "has_own_address": settings.listen.is_some(),
        "sites": Vec::from_iter(sites),
    }))
}

fn kind(site: &Site) -> &'static str {
    if site.id != site.quota_id {
        "demo"
    } else if site.is_test() {
        "test"
    } else {
        "site"
    }
}

pub(super) async fn setup(
    State(api): State<Api>,
    RawQuery(query): RawQuery,
) -> Result<Json<Value>> {
    let (config, console) = (api.0.config(), api.console());
    let site = find_site(&config, parameter(query.as_deref(), "site").as_deref())?;
    console.catch_up().await;
    let checks = api.0.checks(console, site).await;
    let site = match site {
        Some(site) => usage(console, site).await,
        None => None,
    };
    Ok(Json(json!({ "checks": checks, "site": site })))
}

async fn usage(console: &Console, site: &Site) -> Option<Value> {
    let status = console.head(Scope::Site(site.quota_id)).await.ok()?.status;
    let secrets = (1..).zip(&site.secrets).filter(|_| kind(site) == "site");
    let secrets = secrets.map(|(position, secret)| {
        json!({ "position": position, "last_used": status.last_use(secret).map(rfc3339) })
    });
    Some(json!({
        "has_traffic": status.last_challenge.is_some(),
        "secrets": Vec::from_iter(secrets),
    }))
}
