//! The demo: a sign-up form, the options to try on it, and the snippets to copy.

pub mod setup;
mod signup;

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Router;
use axum::extract::{OriginalUri, RawQuery, State};
use axum::http::Uri;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;
use minijinja::context;

use super::assets::LANGUAGES;
use super::error::ApiError;
use super::pages::{self, File, Html, SNIPPETS, embed};
use crate::policy::site::{Mode, Site};
use crate::puzzle::Kind;
use crate::render::{Distortion, Pack};
use crate::service::Service;

const OWN: &[File] = embed!("demo": "demo.css", "main.js");

struct Demo {
    service: Arc<Service>,
    /// The service's own routes, which the form's handler calls as a site's back end would.
    api: Router,
}

pub fn routes(service: Arc<Service>, api: Router) -> Router {
    Router::new()
        .route("/", get(root).post(signup::submit))
        .route("/demo", get(page).post(signup::submit))
        .route(
            "/demo/",
            get(async |RawQuery(query)| pages::redirect("../demo", query)),
        )
        .with_state(Arc::new(Demo { service, api }))
        .merge(pages::files("demo", &[OWN, SNIPPETS].concat()))
        .fallback(ApiError::not_found)
}

async fn root(demo: State<Arc<Demo>>, OriginalUri(uri): OriginalUri) -> Response {
    match redirect_if_nested(&uri) {
        Some(redirect) => redirect.into_response(),
        None => page(demo).await.into_response(),
    }
}

/// Nested under `/prefix`, the root page's relative URLs would be wrong, so this redirects to
/// `/prefix/demo`.
fn redirect_if_nested(root: &Uri) -> Option<Redirect> {
    let (_, prefix) = root.path().rsplit_once('/')?;
    let query = root.query().map(str::to_owned);
    (!prefix.is_empty()).then(|| pages::redirect(&format!("./{prefix}/demo"), query))
}

async fn page(State(demo): State<Arc<Demo>>) -> Html {
    let config = demo.service.config();
    // A trial's snippets use the demo's own sites, so that they give the chosen puzzle.
    let trial_secrets = config.is_trial.then(|| {
        let sites = config.sites.demo.iter();
        BTreeMap::from_iter(sites.map(|site| (&site.key, site.secrets[0].expose())))
    });
    let puzzles = Kind::ALL
        .iter()
        .map(|kind| vec![kind.name(), kind.spec().title]);
    let values = context! {
        has_play => config.startup.play,
        sitekey => config.sites.configured[0].key.as_str(),
        is_trial => config.is_trial,
        listen => config.startup.listen.to_string(),
        trial_secrets => serde_json::json!(trial_secrets).to_string(),
        puzzles => puzzles.collect::<Vec<_>>(),
        packs => Pack::BUILT_IN.to_vec(),
        distortions => Distortion::ALL.map(Distortion::name).to_vec(),
        modes => Mode::ALL.map(Mode::name).to_vec(),
        languages => LANGUAGES.to_vec(),
        default => context! {
            puzzle => Site::DEFAULT_KIND.name(),
            pack => Site::DEFAULT_KIND.spec().default_pack,
            distortion => Site::DEFAULT_DISTORTION.name(),
        },
    };
    Html::render("demo.html", values)
}
