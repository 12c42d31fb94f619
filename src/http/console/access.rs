//! Lets in whoever has the token.

use std::net::{Ipv4Addr, SocketAddr};

use axum::extract::{ConnectInfo, Request, State};
use axum::http::header::WWW_AUTHENTICATE;
use axum::http::{HeaderValue, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use headers::authorization::Bearer;
use headers::{Authorization, HeaderMapExt};

use super::{Api, ApiError};
use crate::policy::site::Secret;

pub(super) async fn require_token(
    State(api): State<Api>,
    request: Request,
    next: Next,
) -> Response {
    let Some(Authorization::<Bearer>(bearer)) = request.headers().typed_get() else {
        return unauthorized("send the console's token as Authorization: Bearer TOKEN");
    };
    let config = api.0.config();
    // Secrets are compared in constant time. This comes before the limit, so that no number of wrong
    // tokens locks out the right one.
    let sent = Secret::new(bearer.token().trim());
    if config
        .console_token
        .as_ref()
        .is_some_and(|token| token.secret == sent)
    {
        return next.run(request).await;
    }
    let peer = request.extensions().get::<ConnectInfo<SocketAddr>>();
    let peer = peer.map_or(Ipv4Addr::UNSPECIFIED.into(), |peer| peer.0.ip());
    let lines = request.headers().get_all(&config.proxies.header).iter();
    let client = config
        .proxies
        .client(peer, lines.map(HeaderValue::as_bytes));
    let client = client.unwrap_or_else(|unreadable| unreadable.proxy);
    match api.0.count_wrong_token(client).await {
        None => unauthorized("this is not the console's token"),
        Some(seconds) => {
            let message =
                "this is not the console's token, and there have been too many wrong ones";
            let error = ApiError::new(StatusCode::TOO_MANY_REQUESTS, "rate-limited", message);
            error.with_retry_after(seconds).into_response()
        }
    }
}

fn unauthorized(message: &'static str) -> Response {
    let error = ApiError::new(StatusCode::UNAUTHORIZED, "unauthorized", message);
    ([(WWW_AUTHENTICATE, "Bearer")], error).into_response()
}
