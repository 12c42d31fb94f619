//! Lets in whoever has the console's token, and confines a site's token to the routes that are open to it.

use std::sync::{Arc, LazyLock};

use axum::extract::{RawPathParams, Request, State};
use axum::http::StatusCode;
use axum::http::header::WWW_AUTHENTICATE;
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use headers::authorization::Bearer;
use headers::{Authorization, HeaderMapExt};
use serde_json::Value;

use super::api::{Console, Result, parameter};
use super::caller::{Caller, forbidden};
use super::throttle;
use crate::clock::{OncePerHour, SECOND};
use crate::secret::Secret;
use crate::site_id::SiteId;
use crate::web::{ApiError, body};

static WARNING: LazyLock<OncePerHour> = LazyLock::new(OncePerHour::default);

/// Who may call a route, besides the operator.
#[derive(Clone, Copy, PartialEq)]
pub enum Access {
    Operator,
    SiteReads,
    SiteChanges,
}

/// Each route's method and path, such as `GET sites`, and who may call it.
pub type Routes = Arc<[(String, Access)]>;

pub(super) async fn admit(
    State((console, access)): State<(Arc<Console>, Access)>,
    parameters: RawPathParams,
    mut request: Request,
    next: Next,
) -> Response {
    let Some(Authorization::<Bearer>(bearer)) = request.headers().typed_get() else {
        return unauthorized("send the console's token as Authorization: Bearer TOKEN");
    };
    // Secrets are compared in constant time. Wrong tokens need no limit, since a token that could be
    // guessed keeps the console shut.
    let (config, sent) = (
        console.sites.config().await,
        Secret::new(bearer.token().trim()),
    );
    let caller = match (&config.console_token, config.sites.by_token(&sent)) {
        (Some(token), _) if token.secret == sent => Caller::Operator,
        (Some(_), Some((_, token))) => Caller::Site(token.clone()),
        (Some(_), None) if config.sites.are_incomplete => {
            return ApiError::unavailable().into_response();
        }
        _ => {
            if WARNING.is_due(console.history.now()) {
                tracing::warn!("the console refused a wrong token; this is logged once an hour");
            }
            return unauthorized("this is not the console's token");
        }
    };
    if let Some(own) = caller.own_key() {
        let in_query = parameter(request.uri().query(), "site");
        let in_path = parameters.iter().filter(|&(name, _)| name == "key");
        let mut keys = in_path.map(|(_, key)| key).chain(in_query.as_deref());
        if keys.any(|key| key != own) {
            return forbidden().into_response();
        }
        if let Err(error) = confine(&console, SiteId::of(own), access) {
            return error.into_response();
        }
    }
    let is_operator = caller.is_operator();
    request.extensions_mut().insert(caller);
    // A task of its own, so that a client who hangs up cannot stop a change before it is recorded.
    match tokio::spawn(next.run(request)).await {
        Ok(reply) if is_operator || !reply.status().is_server_error() => reply,
        Ok(reply) => without_cause(reply).await.into_response(),
        Err(_) => ApiError::unavailable().into_response(),
    }
}

fn confine(console: &Console, site: SiteId, access: Access) -> Result<()> {
    let rate = match access {
        Access::Operator => return Err(forbidden()),
        Access::SiteReads => throttle::READS,
        Access::SiteChanges => throttle::CHANGES,
    };
    let admitted = console.throttle.admit(site, rate, console.history.now());
    admitted.map_err(|wait| {
        let seconds = wait.div_ceil(SECOND);
        let message = format!("this site's tokens have asked too often; try again in {seconds} s");
        ApiError::new(StatusCode::TOO_MANY_REQUESTS, "rate-limited", message)
            .with_retry_after(seconds)
    })
}

/// The cause of a failure may name a folder or a server.
async fn without_cause(reply: Response) -> ApiError {
    let bytes = body::read(reply.into_body()).await.unwrap_or_default();
    let reply: Value = serde_json::from_slice(&bytes).unwrap_or_default();
    if reply["error"]["code"] != "not-saved" {
        return ApiError::unavailable();
    }
    let message = "this is not saved, so a change to the site has no effect, and a restart will undo a change to its blocks; tell the service's operator";
    ApiError::new(StatusCode::SERVICE_UNAVAILABLE, "not-saved", message)
}

fn unauthorized(message: &'static str) -> Response {
    let error = ApiError::new(StatusCode::UNAUTHORIZED, "unauthorized", message);
    ([(WWW_AUTHENTICATE, "Bearer")], error).into_response()
}
