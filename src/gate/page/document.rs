//! What the page and its form share: the language, and the headers.

use axum::http::{HeaderName, header};
use axum::response::{IntoResponse, Response};
use minijinja::{Value, context};

use super::language::Language;
use crate::web::pages;

/// The page frames the form, whose picture is a data URL.
const CONTENT_SECURITY_POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; \
    connect-src 'self'; frame-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'self'";

/// Unlike the service's other pages, these have no opener policy, which would cut a sign-on's pop-up off
/// from the window that waits for it.
pub fn render(template: &str, language: &Language, values: Value) -> Response {
    let headers = [
        (header::CONTENT_TYPE, "text/html; charset=utf-8"),
        (header::CONTENT_SECURITY_POLICY, CONTENT_SECURITY_POLICY),
        (header::REFERRER_POLICY, "same-origin"),
        (HeaderName::from_static("x-robots-tag"), "noindex, nofollow"),
    ];
    let values = context! { lang => language.tag, text => &language.strings, ..values };
    (headers, pages::render(template, values)).into_response()
}
