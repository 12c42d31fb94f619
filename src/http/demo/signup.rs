//! The back end of the demo's form. Only `POST /verify` tells it whether an id is good.

use axum::Router;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::http::{Request, StatusCode};
use minijinja::context;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};
use tower::ServiceExt;

use crate::config::CurrentConfig;
use crate::secret::Secret;
use crate::web::ApiError;
use crate::web::body;
use crate::web::pages::{self, Html};

#[derive(Clone)]
pub struct SignUp {
    pub config: CurrentConfig,
    /// The service's own routes, which the handler calls as a site's back end would.
    pub api: Router,
}

#[derive(Deserialize, Serialize)]
struct Reply {
    success: bool,
    #[serde(flatten)]
    details: Map<String, Value>,
}

pub(super) async fn submit(
    State(demo): State<SignUp>,
    form: Body,
) -> Result<(StatusCode, Html), ApiError> {
    let form = body::read(form).await?;
    let [name, email, sitekey, id] = ["name", "email", "sitekey", "sudoku-captcha-response"]
        .map(|field| pages::field(&form, field).unwrap_or_default());

    // Only the demo's own sites: anything else would let a stranger spend the ids of a real one.
    let config = demo.config.get();
    let site = config.sites.demo.iter().find(|site| site.key == sitekey);
    let site =
        site.ok_or_else(|| ApiError::bad_request("`sitekey` names none of the demo's sites"))?;
    let reply = redeem(&demo.api, &site.secrets[0], &id, &email)
        .await
        .ok_or_else(ApiError::unavailable)?;

    // `/verify` has one code for spent, expired and lost ids. Only the result page's form knows
    // that its id was redeemed.
    let is_spent = reply.success || pages::field(&form, "redeemed").is_some();
    let (status, title, explanation) = outcome(&reply, name.trim(), is_spent);
    let values = context! {
        has_play => config.startup.play,
        verdict => if reply.success { "verified" } else { "refused" },
        reply => serde_json::to_string_pretty(&reply).unwrap_or_default(),
        can_resend => status != StatusCode::FORBIDDEN,
        is_spent,
        title,
        explanation,
        name,
        email,
        sitekey,
        id,
    };
    Ok((status, Html::render("result.html", values)))
}

/// Calls the router in process. Over the network, it would have to trust the client's `Host` header.
async fn redeem(api: &Router, secret: &Secret, id: &str, email: &str) -> Option<Reply> {
    let fields = url::form_urlencoded::Serializer::new(String::new())
        .append_pair("secret", secret.expose())
        .append_pair("response", id)
        .append_pair("email", email)
        .finish();
    let request =
        Request::post("/verify").header(CONTENT_TYPE, "application/x-www-form-urlencoded");
    let Ok(response) = api
        .clone()
        .oneshot(request.body(Body::from(fields)).ok()?)
        .await;
    serde_json::from_slice(&body::read(response.into_body()).await.ok()?).ok()
}

fn outcome(reply: &Reply, name: &str, is_spent: bool) -> (StatusCode, String, &'static str) {
    if reply.success {
        let title = if name.is_empty() {
            "Welcome".into()
        } else {
            format!("Welcome, {name}")
        };
        return (
            StatusCode::OK,
            title,
            "The id was good, and now it is spent. Try it a second time.",
        );
    }
    let code = reply
        .details
        .get("error-codes")
        .and_then(|codes| codes[0].as_str());
    let (status, title, explanation) = match code {
        Some("timeout-or-duplicate") if is_spent => (
            StatusCode::FORBIDDEN,
            "This id is spent",
            "An id passes once. Another sign-up takes another puzzle.",
        ),
        Some("timeout-or-duplicate") => (
            StatusCode::FORBIDDEN,
            "The service no longer has this id",
            "It has expired, or a restart has lost it, or the form was sent twice. \
             The reply is the same for all three. Solve a new puzzle to sign up.",
        ),
        Some("missing-input-response") => (
            StatusCode::FORBIDDEN,
            "The form had no id",
            "The widget adds one when its puzzle is solved.",
        ),
        Some("email-rate-limited") => (
            StatusCode::FORBIDDEN,
            "This mailbox has signed up too often",
            "Capitals, a +tag and Gmail’s dots all reach the same mailbox. \
             Try again tomorrow, or use another address.",
        ),
        Some("email-blocked") => (
            StatusCode::FORBIDDEN,
            "This email address is not accepted here",
            "The site has blocked its mailbox or its domain. Use another address.",
        ),
        Some("internal-error") => (
            StatusCode::SERVICE_UNAVAILABLE,
            "The id could not be checked",
            "The store does not answer, and until it does nothing passes.",
        ),
        _ => (
            StatusCode::FORBIDDEN,
            "This id is not valid",
            "The service did not issue it for this site.",
        ),
    };
    (status, title.into(), explanation)
}
