//! The console: a page that holds no data, and an API behind a token. docs/reference/console.md describes it.

mod access;
mod config_lines;
mod events;
mod explain;
mod measures;
mod page;
mod reasons;
mod setup;
mod summary;

use std::borrow::Cow;
use std::sync::Arc;

use axum::Router;
use axum::body::Body;
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::routing::{delete, get, post};
use serde::de::DeserializeOwned;

use super::error::ApiError;
use super::{body, json, pages};
use crate::config::Config;
use crate::console::Console;
use crate::policy::site::Site;
use crate::service::Service;
use crate::site_id::SiteId;
use crate::store::StoreError;

type Result<T> = std::result::Result<T, ApiError>;

/// A service whose console is on.
#[derive(Clone)]
struct Api(Arc<Service>);

impl Api {
    fn console(&self) -> &Console {
        let console = self.0.console.as_ref();
        console.expect("these routes exist only with a console")
    }
}

pub fn routes(service: Arc<Service>) -> Router {
    let api = Api(service);
    Router::new()
        .route("/console/api/sites", get(setup::sites))
        .route("/console/api/setup", get(setup::setup))
        .route("/console/api/summary", get(summary::summary))
        .route("/console/api/events", get(events::events))
        .route("/console/api/explain", post(explain::explain))
        .route(
            "/console/api/blocks",
            get(measures::blocks).post(measures::start_block),
        )
        .route("/console/api/blocks/{id}", delete(measures::end_block))
        .route(
            "/console/api/attacks",
            get(measures::attacks).post(measures::start_attack),
        )
        .route("/console/api/attacks/{id}", delete(measures::end_attack))
        .route_layer(from_fn_with_state(api.clone(), access::require_token))
        .with_state(api)
        .merge(page::routes())
}

/// A field of the query, unless it is missing or empty.
fn parameter(query: Option<&str>, name: &str) -> Option<String> {
    pages::field(query?.as_bytes(), name).filter(|value| !value.trim().is_empty())
}

async fn read_json<T: DeserializeOwned>(body: Body) -> Result<T> {
    json::parse(&body::read(body).await?)
}

/// No key means all sites.
fn find_site<'a>(config: &'a Config, key: Option<&str>) -> Result<Option<&'a Site>> {
    let key = key.map(str::trim).filter(|key| !key.is_empty());
    let unknown = || {
        ApiError::new(
            StatusCode::BAD_REQUEST,
            "unknown-sitekey",
            "no site has this key",
        )
    };
    key.map(|key| config.sites.by_counted_key(key).ok_or_else(unknown))
        .transpose()
}

/// A site's key, or `(removed)` if the site is no longer in the config.
fn site_key(config: &Config, site: SiteId) -> Cow<'static, str> {
    config
        .sites
        .counted_key(site)
        .map_or("(removed)".into(), |key| key.to_owned().into())
}

/// Unlike a visitor, the operator is told the cause.
fn unavailable(error: StoreError) -> ApiError {
    ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "unavailable", error.0).with_retry_after(1)
}
