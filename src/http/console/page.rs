//! The console's page and its files.

use axum::Router;
use axum::routing::get;
use minijinja::context;

use crate::http::pages::{self, File, Html};

const FILES: &[File] = &[];

pub fn routes() -> Router {
    let page = Html::render("console.html", context! {});
    Router::new()
        .route("/console", get(async move || page))
        .route(
            "/console/",
            get(async |axum::extract::RawQuery(query)| pages::redirect("../console", query)),
        )
        .merge(pages::files("console", FILES))
}
