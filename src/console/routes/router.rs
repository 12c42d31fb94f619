//! Which handler serves which path.

use std::sync::Arc;

use axum::middleware::from_fn_with_state;
use axum::routing::{delete, get, post};
use axum::{Extension, Router};

use super::rules::List;
use super::{Console, access, events, explain, page, rules, setup, summary};

pub fn routes(console: Arc<Console>) -> Router {
    Router::new()
        .route("/console/api/sites", get(setup::sites))
        .route("/console/api/setup", get(setup::setup))
        .route("/console/api/summary", get(summary::summary))
        .route("/console/api/events", get(events::events))
        .route("/console/api/explain", post(explain::explain))
        .merge(rule_routes(List::Blocks))
        .merge(rule_routes(List::Allowances))
        .merge(rule_routes(List::Attacks))
        .route_layer(from_fn_with_state(
            Arc::clone(&console),
            access::require_token,
        ))
        .with_state(console)
        .merge(page::routes())
}

fn rule_routes(list: List) -> Router<Arc<Console>> {
    let path = format!("/console/api/{}", list.name());
    Router::new()
        .route(&path, get(rules::list).post(rules::start))
        .route(&format!("{path}/{{id}}"), delete(rules::end))
        .layer(Extension(list))
}
