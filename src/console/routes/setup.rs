//! `GET /console/api/setup`, which works while the store is down.

use axum::extract::{RawQuery, State};
use axum::{Extension, Json};
use serde_json::{Value, json};

use super::api::{Result, Shared, parameter};
use super::caller::Caller;
use super::sites::secrets;
use crate::console::checks;
use crate::console::history::{History, Scope};
use crate::policy::site::Site;

pub(super) async fn setup(
    State(console): Shared,
    Extension(caller): Extension<Caller>,
    RawQuery(query): RawQuery,
) -> Result<Json<Value>> {
    let (config, history) = (console.config.get(), &console.history);
    let site = caller.find_site(&config, parameter(query.as_deref(), "site").as_deref())?;
    history.catch_up().await;
    let mut checks = checks::all(
        &config,
        history,
        &console.rules,
        &console.sites,
        &console.storage,
        site,
    )
    .await;
    if let Some(key) = caller.own_key() {
        checks = checks::only_of(key, checks);
    }
    let site = match site {
        Some(site) => usage(history, site).await,
        None => None,
    };
    Ok(Json(json!({ "checks": checks, "site": site })))
}

async fn usage(history: &History, site: &Site) -> Option<Value> {
    let status = history.head(Scope::Site(site.id)).await.ok()?.status;
    Some(json!({
        "has_traffic": status.last_challenge.is_some(),
        "secrets": secrets(history, site).await,
    }))
}
