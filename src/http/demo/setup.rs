//! While the demo is off, a browser that looks for it gets the remaining steps of the setup.
//!
//! The page shows nothing of the sites, except the public key and the mode of one whose pages are
//! all on localhost, as the demo's steps make it. Its status stays 404, and other clients get the error
//! envelope.

use axum::Router;
use axum::extract::{OriginalUri, State};
use axum::http::header::ACCEPT;
use axum::http::{HeaderMap, StatusCode, Uri};
use axum::response::{IntoResponse, Response};
use minijinja::context;
use negotiator::preferred_media_types;

use crate::config::{Config, CurrentConfig};
use crate::http::assets::LANGUAGES;
use crate::policy::site::{Hostname, LOCAL_NAMES};
use crate::web::ApiError;
use crate::web::pages::{self, File, Html, SNIPPETS, embed};

/// Stands in where the file has no site. The keys of the console's sites are not shown to strangers.
pub const PLACEHOLDER: &str = "YOUR-SITE-KEY";

const OWN: &[File] = embed!("demo": "demo.css", "setup.js");

/// The page is a fallback, so that an application which merges the router can have its own `/`.
pub fn routes(config: CurrentConfig) -> Router {
    Router::new()
        .fallback(not_found)
        .with_state(config)
        .merge(pages::files("setup", &[OWN, SNIPPETS].concat()))
}

async fn not_found(
    State(config): State<CurrentConfig>,
    OriginalUri(original): OriginalUri,
    uri: Uri,
    headers: HeaderMap,
) -> Response {
    if !matches!(uri.path(), "/" | "/demo" | "/play") || !prefers_html(&headers) {
        return ApiError::not_found().await.into_response();
    }
    match pages::redirect_if_nested(&original) {
        Some(redirect) if uri.path() == "/" => redirect.into_response(),
        _ => (StatusCode::NOT_FOUND, page(&config.get(), &uri)).into_response(),
    }
}

fn prefers_html(headers: &HeaderMap) -> bool {
    let accept = headers.get(ACCEPT).and_then(|value| value.to_str().ok());
    let types = preferred_media_types(accept, Some(&["application/json", "text/html"]));
    types.first().is_some_and(|best| best == "text/html")
}

/// The demo keeps its options in the query, so the tag still has them after a reload.
fn page(config: &Config, uri: &Uri) -> Html {
    let field = |name| pages::field(uri.query().unwrap_or_default().as_bytes(), name);
    let option = |name, offered: &[&str]| {
        field(name)
            .filter(|value| offered.contains(&value.as_str()))
            .unwrap_or("auto".into())
    };
    // The demo's steps append a site for this machine alone, so the newest one is the config's last.
    // Anybody can send this query, so a site with any other hostname is never shown.
    let is_local = |name: &Hostname| LOCAL_NAMES.contains(&name.to_string().as_str());
    let sites = &config.sites.configured;
    let made = sites
        .last()
        .filter(|site| field("puzzle").is_some() && site.hostnames.iter().all(is_local));
    let values = context! {
        has_play => config.startup.play,
        theme => option("theme", &["light", "dark"]),
        lang => option("lang", LANGUAGES),
        mode => made.map_or("", |site| site.mode.name()),
        has_site => !sites.is_empty(),
        sitekey => match sites.len() {
            0 => PLACEHOLDER,
            1 => "",
            _ => made.map_or("", |site| &site.key),
        },
    };
    Html::render("setup.html", values)
}
