//! The console's page and its files.

use axum::Router;
use axum::extract::RawQuery;
use axum::routing::get;
use minijinja::context;

use crate::web::pages::{self, File, Html, SNIPPETS, embed};

const OWN: &[File] = embed!("console":
    "api.js", "blockers.js", "breakdowns.js", "buttons.js", "changes.js", "chart.js",
    "charts.css", "checks.js", "confirm.js", "credentials.js", "daily.js", "dashboard.js",
    "dialogs.css", "dom.js", "events.js", "feedback.js", "figures.js", "first-steps.js",
    "format.js", "frame.css", "gate.js", "history.js", "in-force.js", "install.js", "lookup.js",
    "mailboxes.js", "main.js", "measures.js", "navigation.js", "networks.js", "parts.css",
    "parts.js", "picker.js", "platforms.js", "preview.js", "providers.js", "regions.js",
    "render.js", "revealed.js", "screens.js", "session.js", "site-actions.js", "site-facts.js",
    "site-fields.js", "site-form.js", "site-list.js", "sites.css", "sites.js", "tables.css",
    "visitors.css"
);

/// The page puts a gated site's key and hostname into these examples.
const PROXIES: &[File] = &[
    ("caddy.txt", include_str!("../../../deploy/gate/Caddyfile")),
    ("nginx.txt", include_str!("../../../deploy/gate/nginx.conf")),
    (
        "traefik.txt",
        include_str!("../../../deploy/gate/traefik.yml"),
    ),
];

pub fn routes() -> Router {
    let page = Html::render("console.html", context! {});
    Router::new()
        .route("/console", get(async move || page))
        .route(
            "/console/",
            get(async |RawQuery(query)| pages::redirect("../console", query)),
        )
        .merge(pages::files("console", &[OWN, PROXIES, SNIPPETS].concat()))
}
