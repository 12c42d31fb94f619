//! The page itself, which draws nothing, stores nothing and repeats nothing of the requested URL.

use axum::http::Method;
use axum::http::header::PRAGMA;
use axum::response::{IntoResponse, Response};
use minijinja::context;

use super::document;
use super::language::Language;
use crate::gate::check::Denial;
use crate::gate::request::GateRequest;
use crate::policy::site::Site;
use crate::telemetry::TurnedAway;

/// The caller sets the status.
pub fn reply(site: &Site, request: &GateRequest, denial: &Denial) -> Response {
    let (language, settings) = (Language::of(&request.visitor), site.gate.as_ref());
    let problem = match denial.why {
        TurnedAway::Blocked => Some("denied"),
        TurnedAway::StoreFailed => Some("unavailable"),
        _ => None,
    };
    let values = context! {
        name => site.name.clone().or_else(|| request.host_for(site)).unwrap_or_default(),
        // The demo's gated page is served by the service itself, one folder below its root.
        root => if site.is_demo() { "../" } else { "/.captcha/" },
        sitekey => &site.key,
        problem => problem.map(|key| language.text(key)),
        is_form => request.method == Method::POST,
        needs_script => site.no_script_per_hour() == 0,
        offers_wait => site.offers_no_puzzle,
        reference => denial.reference.map(|reference| language.reference(reference)),
        help_url => settings.and_then(|settings| settings.help_url.as_deref()),
    };
    // Lynx ignores `no-store`, and would show this page again to a visitor who has passed.
    (
        [(PRAGMA, "no-cache")],
        document::render("gate.html", language, values),
    )
        .into_response()
}
