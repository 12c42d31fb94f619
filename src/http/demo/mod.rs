//! The demo: a sign-up form, the options to try on it, and the snippets to copy.

mod signup;

use std::sync::Arc;

use axum::Router;
use axum::extract::{OriginalUri, RawQuery, State};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use minijinja::context;

use super::assets::LANGUAGES;
use super::pages::{self, File, Html};
use crate::puzzle::Kind;
use crate::render::{Distortion, Pack};
use crate::service::Service;
use crate::site::Site;

const FILES: [File; 3] = [
    ("demo.css", include_str!("../../../static/demo/demo.css")),
    ("main.js", include_str!("../../../static/demo/main.js")),
    (
        "snippets.js",
        include_str!("../../../static/demo/snippets.js"),
    ),
];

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
        .merge(pages::files("demo", &FILES))
}

/// Nested under `/prefix`, the page's relative URLs would be wrong, so this redirects to
/// `/prefix/demo`.
async fn root(
    demo: State<Arc<Demo>>,
    OriginalUri(uri): OriginalUri,
    RawQuery(query): RawQuery,
) -> Response {
    match uri.path().rsplit('/').next() {
        None | Some("") => page(demo).await.into_response(),
        Some(prefix) => pages::redirect(&format!("./{prefix}/demo"), query).into_response(),
    }
}

async fn page(State(demo): State<Arc<Demo>>) -> Html {
    let config = demo.service.config();
    let site = &config.sites.configured[0];
    // The trial's secret is shown nowhere else, and the snippet needs it.
    let trial_secret = if config.is_trial {
        site.secrets[0].expose()
    } else {
        ""
    };
    let puzzles = Kind::ALL
        .iter()
        .map(|kind| vec![kind.name(), kind.spec().title]);
    let values = context! {
        has_play => config.startup.play,
        sitekey => site.key.as_str(),
        trial_secret,
        puzzles => puzzles.collect::<Vec<_>>(),
        packs => Pack::BUILT_IN.to_vec(),
        distortions => Distortion::ALL.map(Distortion::name).to_vec(),
        languages => LANGUAGES.to_vec(),
        default => context! {
            puzzle => Site::DEFAULT_KIND.name(),
            pack => Site::DEFAULT_KIND.spec().default_pack,
            distortion => Site::DEFAULT_DISTORTION.name(),
        },
    };
    Html::render("demo.html", values)
}
