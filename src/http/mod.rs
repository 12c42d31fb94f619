//! The HTTP routes: a file for each. They parse a request, call the service and format its result.

pub mod answer;
mod assets;
mod body;
pub mod challenge;
mod client;
mod console;
mod demo;
mod error;
mod health;
pub mod json;
mod malformed;
mod openapi;
mod pages;
mod play;
mod slashes;
mod status;
pub mod verify;

use std::sync::Arc;
use std::time::Instant;

use axum::http::header::{CACHE_CONTROL, CONTENT_TYPE, RETRY_AFTER, X_CONTENT_TYPE_OPTIONS};
use axum::http::{HeaderValue, Method};
use axum::response::{IntoResponse, Response};
use axum::routing::{any, get, post};
use axum::{Extension, Router};
use tower_http::catch_panic::CatchPanicLayer;
use tower_http::cors::{Any, CorsLayer};
use tower_http::set_header::SetResponseHeaderLayer;

use crate::service::Service;
use error::ApiError;
use verify::Dialect;

struct App {
    service: Arc<Service>,
    address_warnings: client::Warnings,
}

impl App {
    async fn timed<T>(&self, route: &'static str, handling: impl Future<Output = T>) -> T {
        let start = Instant::now();
        let reply = handling.await;
        self.service.telemetry.served(route, start.elapsed());
        reply
    }
}

pub fn router(service: Arc<Service>) -> Router {
    let app = Arc::new(App {
        service: Arc::clone(&service),
        address_warnings: client::Warnings::default(),
    });
    // Any origin may read these replies, errors included. The service checks the origin itself.
    let cors = CorsLayer::new()
        .allow_origin(Any)
        .allow_methods([Method::POST])
        .allow_headers([CONTENT_TYPE])
        .expose_headers([RETRY_AFTER])
        .max_age(std::time::Duration::from_secs(86_400));
    let for_browsers = Router::new()
        .route("/challenge", post(challenge::challenge))
        .route("/answer", post(answer::answer))
        .route("/status", post(status::status))
        .method_not_allowed_fallback(ApiError::method_not_allowed)
        .layer((cors, CatchPanicLayer::custom(reply_to_panic)));
    let mut api = for_browsers
        .route("/healthz", get(health::live))
        .route("/readyz", get(health::ready))
        .route("/openapi.json", get(openapi::document));
    for dialect in Dialect::ALL {
        let (path, verify) = (
            dialect.path(),
            any(verify::verify).layer(Extension(dialect)),
        );
        api = api
            .route(path, verify.clone())
            .route(&format!("{path}/"), verify);
    }
    let api = api.with_state(Arc::clone(&app));
    let startup = &service.config().startup;
    let mut pages = Router::new();
    if startup
        .console
        .as_ref()
        .is_some_and(|console| console.listen.is_none())
    {
        pages = pages.merge(console::routes(Arc::clone(&service)));
    }
    if startup.play {
        pages = pages.merge(play::routes(app, startup.demo));
    }
    if startup.demo {
        pages = pages.merge(demo::routes(service, api.clone()));
    } else {
        pages = pages.merge(demo::setup::routes(startup.play));
    }
    finish(api.merge(pages).merge(assets::routes()))
}

/// For `console_listen`.
pub fn console_router(service: Arc<Service>) -> Router {
    let to_console = get(async || pages::redirect("console", None));
    finish(
        console::routes(service)
            .route("/", to_console)
            .fallback(ApiError::not_found),
    )
}

fn finish(routes: Router) -> Router {
    let routes = routes.method_not_allowed_fallback(ApiError::method_not_allowed);
    slashes::ignore_doubled(routes).layer((
        SetResponseHeaderLayer::if_not_present(CACHE_CONTROL, HeaderValue::from_static("no-store")),
        SetResponseHeaderLayer::overriding(
            X_CONTENT_TYPE_OPTIONS,
            HeaderValue::from_static("nosniff"),
        ),
        CatchPanicLayer::custom(reply_to_panic),
    ))
}

fn reply_to_panic(_: Box<dyn std::any::Any + Send>) -> Response {
    ApiError::unavailable().into_response()
}

/// For `metrics_listen`.
pub fn metrics_router(service: Arc<Service>) -> Router {
    let content_type = [(
        CONTENT_TYPE,
        "application/openmetrics-text; version=1.0.0; charset=utf-8",
    )];
    Router::new()
        .route(
            "/metrics",
            get(async move || (content_type, service.metrics())),
        )
        .fallback(ApiError::not_found)
        .method_not_allowed_fallback(ApiError::method_not_allowed)
}
