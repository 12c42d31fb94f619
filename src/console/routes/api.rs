//! What the console's handlers share.

use std::sync::Arc;

use axum::body::Body;
use axum::extract::State;
use axum::http::StatusCode;
use serde::de::DeserializeOwned;

use crate::config::{Config, CurrentConfig};
use crate::console::history::{Event, History};
use crate::flow::Explainer;
use crate::policy::ConsoleRules;
use crate::policy::site::Site;
use crate::site_id::SiteId;
use crate::store::{Storage, StoreError};
use crate::telemetry::Reference;
use crate::web::{ApiError, body, json, pages};

pub struct Console {
    pub config: CurrentConfig,
    pub history: Arc<History>,
    pub rules: Arc<ConsoleRules>,
    pub explainer: Explainer,
    /// Only to learn whether the stores work.
    pub storage: Arc<Storage>,
}

pub type Shared = State<Arc<Console>>;
pub type Result<T> = std::result::Result<T, ApiError>;

/// A field of the query, unless it is missing or empty.
pub fn parameter(query: Option<&str>, name: &str) -> Option<String> {
    pages::field(query?.as_bytes(), name).filter(|value| !value.trim().is_empty())
}

pub async fn read_json<T: DeserializeOwned>(body: Body) -> Result<T> {
    json::parse(&body::read(body).await?)
}

/// No key means all sites.
pub fn find_site<'a>(config: &'a Config, key: Option<&str>) -> Result<Option<&'a Site>> {
    let key = key.map(str::trim).filter(|key| !key.is_empty());
    let unknown = || {
        ApiError::new(
            StatusCode::BAD_REQUEST,
            "unknown-sitekey",
            "no site has this key",
        )
    };
    key.map(|key| config.sites.by_label(key).ok_or_else(unknown))
        .transpose()
}

/// A site's key, or `(removed)` if the site is no longer in the config.
pub fn site_key(config: &Config, site: SiteId) -> &str {
    config.sites.by_id(site).map_or("(removed)", Site::label)
}

/// The refusals with a reference, as somebody typed it. There is rarely more than one.
pub async fn find_refusals(console: &Console, reference: &str) -> Result<Vec<Event>> {
    let Some(reference) = Reference::parse(reference) else {
        return Ok(Vec::new());
    };
    let sites = Vec::from_iter(console.config.get().sites.distinct().map(|site| site.id));
    console.history.catch_up().await;
    let found = console.history.find(reference, &sites).await;
    found.map_err(unavailable)
}

/// Unlike a visitor, the operator is told the cause.
pub fn unavailable(error: StoreError) -> ApiError {
    ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", error.0).with_retry_after(1)
}
