//! The console's page and its files.

use axum::Router;
use axum::extract::RawQuery;
use axum::routing::get;
use minijinja::context;

use crate::web::pages::{self, File, Html, SNIPPETS, embed};

const OWN: &[File] = embed!("console":
    "api.js", "breakdowns.js", "buttons.js", "chart.js", "checks.js", "console.css",
    "dashboard.js", "dom.js", "events.js", "figures.js", "format.js", "gate.js", "history.js",
    "in-force.js", "lookup.js", "mailboxes.js", "main.js", "measures.js", "networks.js",
    "parts.js", "picker.js", "providers.js", "render.js", "site-setup.js", "sites.js"
);

pub fn routes() -> Router {
    let page = Html::render("console.html", context! {});
    Router::new()
        .route("/console", get(async move || page))
        .route(
            "/console/",
            get(async |RawQuery(query)| pages::redirect("../console", query)),
        )
        .merge(pages::files("console", &[OWN, SNIPPETS].concat()))
}
