//! The demo's gated page. The handler asks the gate in process, as a reverse proxy would over HTTP.

use std::sync::Arc;

use axum::extract::State;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Response};
use minijinja::context;

use crate::gate::{self, Gate};
use crate::policy::site::DEMO_GATE_KEY;
use crate::web::ApiError;
use crate::web::pages::Html;

pub const PATH: &str = "/demo/gated";

pub(super) async fn page(State(gate): State<Arc<Gate>>, head: Parts) -> Response {
    let config = gate.sites.config().await;
    let Some(site) = config.sites.by_key(DEMO_GATE_KEY) else {
        return ApiError::not_found().await.into_response();
    };
    let mut request = gate.request(&config, head);
    (request.uri, request.is_trusted) = (PATH.into(), true);
    if let Err(denial) = gate.check(&config, site, &request).await {
        return gate::refusal(Some(site), &request, &denial);
    }
    let requests = site.gate.as_ref().map(|settings| settings.requests);
    Html::render("gated.html", context! { requests }).into_response()
}
