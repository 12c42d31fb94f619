//! Which handler serves which path.

use std::sync::Arc;

use axum::Router;
use axum::middleware::from_fn_with_state;
use axum::routing::{delete, get, post};

use super::{Console, access, events, explain, page, rules, setup, summary};

pub fn routes(console: Arc<Console>) -> Router {
    Router::new()
        .route("/console/api/sites", get(setup::sites))
        .route("/console/api/setup", get(setup::setup))
        .route("/console/api/summary", get(summary::summary))
        .route("/console/api/events", get(events::events))
        .route("/console/api/explain", post(explain::explain))
        .route(
            "/console/api/blocks",
            get(rules::blocks).post(rules::start_block),
        )
        .route("/console/api/blocks/{id}", delete(rules::end_block))
        .route(
            "/console/api/attacks",
            get(rules::attacks).post(rules::start_attack),
        )
        .route("/console/api/attacks/{id}", delete(rules::end_attack))
        .route_layer(from_fn_with_state(
            Arc::clone(&console),
            access::require_token,
        ))
        .with_state(console)
        .merge(page::routes())
}
