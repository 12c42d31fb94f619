//! Lets in whoever has the token.

use std::sync::LazyLock;

use axum::extract::{Request, State};
use axum::http::StatusCode;
use axum::http::header::WWW_AUTHENTICATE;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use headers::authorization::Bearer;
use headers::{Authorization, HeaderMapExt};

use super::api::Shared;
use crate::clock::OncePerHour;
use crate::secret::Secret;
use crate::web::ApiError;

static WARNING: LazyLock<OncePerHour> = LazyLock::new(OncePerHour::default);

pub(super) async fn require_token(
    State(console): Shared,
    request: Request,
    next: Next,
) -> Response {
    let Some(Authorization::<Bearer>(bearer)) = request.headers().typed_get() else {
        return unauthorized("send the console's token as Authorization: Bearer TOKEN");
    };
    // Secrets are compared in constant time. Wrong tokens need no limit, since a token that could be
    // guessed keeps the console shut.
    let (config, sent) = (console.config.get(), Secret::new(bearer.token().trim()));
    match &config.console_token {
        Some(token) if token.secret == sent => next.run(request).await,
        _ => {
            if WARNING.is_due(console.history.now()) {
                tracing::warn!("the console refused a wrong token; this is logged once an hour");
            }
            unauthorized("this is not the console's token")
        }
    }
}

fn unauthorized(message: &'static str) -> Response {
    let error = ApiError::new(StatusCode::UNAUTHORIZED, "unauthorized", message);
    ([(WWW_AUTHENTICATE, "Bearer")], error).into_response()
}
