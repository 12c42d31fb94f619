//! The demo: a sign-up form, the options to try on it, and the snippets to copy.

use std::collections::BTreeMap;
use std::sync::Arc;

use axum::Router;
use axum::extract::{OriginalUri, RawQuery, State};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use minijinja::context;

use super::gated;
use super::setup::PLACEHOLDER;
use super::signup::{self, SignUp};
use crate::config::CurrentConfig;
use crate::gate::Gate;
use crate::http::assets::LANGUAGES;
use crate::policy::site::{Mode, Site};
use crate::puzzle::Kind;
use crate::render::{Distortion, Pack};
use crate::web::ApiError;
use crate::web::pages::{self, File, Html, SNIPPETS, embed};

const OWN: &[File] = embed!("demo": "demo.css", "main.js");

/// `api` is the service's own routes.
pub fn routes(config: CurrentConfig, gate: Arc<Gate>, api: Router) -> Router {
    let sign_up = post(signup::submit).with_state(SignUp {
        config: config.clone(),
        api,
    });
    Router::new()
        .route("/", get(root).merge(sign_up.clone()))
        .route("/demo", get(page).merge(sign_up))
        .route(
            "/demo/",
            get(async |RawQuery(query)| pages::redirect("../demo", query)),
        )
        .route(gated::PATH, get(gated::page).with_state(gate))
        .with_state(config)
        .merge(pages::files("demo", &[OWN, SNIPPETS].concat()))
        .fallback(ApiError::not_found)
}

async fn root(config: State<CurrentConfig>, OriginalUri(uri): OriginalUri) -> Response {
    match pages::redirect_if_nested(&uri) {
        Some(redirect) => redirect.into_response(),
        None => page(config).await.into_response(),
    }
}

async fn page(State(config): State<CurrentConfig>) -> Html {
    let config = config.get();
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
        sitekey => config.sites.requested("").map_or(PLACEHOLDER, |site| &site.key),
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
