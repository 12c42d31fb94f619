//! The demo: a sign-up form, the options to try on it, and the snippets to copy.

mod signup;

use std::sync::Arc;

use axum::Router;
use axum::extract::{OriginalUri, RawQuery, State};
use axum::response::{IntoResponse, Response};
use axum::routing::get;

use super::assets::LANGUAGES;
use super::pages::{self, File, Html};
use crate::puzzle::Kind;
use crate::render::{Distortion, Pack};
use crate::service::Service;

const PAGE: &str = include_str!("../../../static/demo/index.html");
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
    play_link: Html,
}

pub fn routes(service: Arc<Service>, api: Router) -> Router {
    let has_play = service.config().startup.play;
    let play_link = Html::markup(if has_play {
        r#"<a href="play">Play sudoku</a>"#
    } else {
        ""
    });
    Router::new()
        .route("/", get(root).post(signup::submit))
        .route("/demo", get(page).post(signup::submit))
        .route(
            "/demo/",
            get(async |RawQuery(query)| pages::redirect("../demo", query)),
        )
        .with_state(Arc::new(Demo {
            service,
            api,
            play_link,
        }))
        .merge(pages::files("demo", &FILES))
}

/// Nested in another router, `/` is served as `/prefix`, from where relative URLs would miss.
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
    let site = &config.sites[0];
    // Nothing else tells the made-up site's secret, and the snippet cannot be tried without it.
    let trial_secret = if config.is_trial {
        site.secrets[0].expose()
    } else {
        ""
    };
    let option = |tag: &&str| {
        let selected = Html::markup(if *tag == "en" { " selected" } else { "" });
        Html::fill(
            r#"<option value="{{tag}}"{{selected}}>{{tag}}</option>"#,
            &[("tag", Html::text(tag)), ("selected", selected)],
        )
    };
    let puzzles = Kind::ALL.map(|kind| (kind.name(), kind.title()));
    let symbols = Pack::BUILT_IN.map(|name| (name, name));
    let distortions = Distortion::ALL.map(|level| (level.name(), level.name()));
    Html::fill(
        PAGE,
        &[
            ("play_link", demo.play_link.clone()),
            ("sitekey", Html::text(&site.key)),
            ("trial_secret", Html::text(trial_secret)),
            ("puzzles", radios("puzzle", &puzzles, Kind::Sudoku.name())),
            ("symbols", radios("symbols", &symbols, "digits")),
            (
                "distortions",
                radios("distortion", &distortions, Distortion::Normal.name()),
            ),
            ("languages", LANGUAGES.iter().map(option).collect()),
        ],
    )
}

/// A radio button for each value and label.
fn radios(name: &str, choices: &[(&str, &str)], default: &str) -> Html {
    let radio = |&(value, label): &(&str, &str)| {
        Html::fill(
            r#"<label><input type="radio" name="{{name}}" value="{{value}}"{{checked}}>{{label}}</label>"#,
            &[
                ("name", Html::text(name)),
                ("value", Html::text(value)),
                (
                    "checked",
                    Html::markup(if value == default { " checked" } else { "" }),
                ),
                ("label", Html::text(label)),
            ],
        )
    };
    choices.iter().map(radio).collect()
}
