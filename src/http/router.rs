//! Which handler serves which path.

use std::sync::Arc;
use std::time::Duration;

use axum::http::Method;
use axum::http::header::{CONTENT_TYPE, RETRY_AFTER};
use axum::routing::{any, get, post};
use axum::{Extension, Router};
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::cors::{AllowHeaders, Any, CorsLayer};

use super::verify::Dialect;
use super::{Api, answer, assets, challenge, demo, health, openapi, play, status, verify};
use crate::gate::Gate;
use crate::store::Store;
use crate::telemetry::Telemetry;
use crate::web::{ApiError, reply_to_panic};

pub fn routes(api: Api, gate: Arc<Gate>) -> Router {
    let (config, api) = (api.config.clone(), Arc::new(api));
    let startup = &config.get().startup;
    // Any origin may read these replies, errors included. The flow checks the origin itself.
    // A page's monitoring script may add any header to the widget's requests.
    let cors = CorsLayer::new()
        .allow_origin(Any)
        .allow_methods([Method::GET, Method::POST])
        .allow_headers(AllowHeaders::mirror_request())
        .expose_headers([RETRY_AFTER])
        .max_age(Duration::from_secs(86_400))
        // Only a preflight's reply varies, and no HTTP cache stores that.
        .vary([]);
    let assets = assets::routes()
        .method_not_allowed_fallback(ApiError::method_not_allowed)
        .route_layer(cors.clone());
    let for_browsers = Router::new()
        .route("/challenge", post(challenge::challenge))
        .route("/answer", post(answer::answer))
        .route("/status", post(status::status))
        .method_not_allowed_fallback(ApiError::method_not_allowed)
        .layer((cors, CatchPanicLayer::custom(reply_to_panic)));
    let mut routes = for_browsers
        .route("/healthz", get(health::live))
        .route("/readyz", get(health::ready))
        .route("/openapi.json", get(openapi::document));
    for dialect in Dialect::ALL {
        let (path, verify) = (
            dialect.path(),
            any(verify::verify).layer(Extension(dialect)),
        );
        routes = routes
            .route(path, verify.clone())
            .route(&format!("{path}/"), verify);
    }
    let routes = routes.with_state(Arc::clone(&api));
    let mut pages = match startup.demo {
        true => demo::routes(config, gate, routes.clone()),
        false => demo::setup::routes(config),
    };
    if startup.play {
        pages = pages.merge(play::routes(api, startup.demo));
    }
    routes.merge(pages).merge(assets)
}

/// For `metrics_listen`.
pub fn metrics_routes(telemetry: Arc<Telemetry>, store: Arc<dyn Store>) -> Router {
    let content_type = [(
        CONTENT_TYPE,
        "application/openmetrics-text; version=1.0.0; charset=utf-8",
    )];
    let export = async move || (content_type, telemetry.metrics.export(store.counts()));
    Router::new()
        .route("/metrics", get(export))
        .fallback(ApiError::not_found)
        .method_not_allowed_fallback(ApiError::method_not_allowed)
}
