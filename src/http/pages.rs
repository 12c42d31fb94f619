//! What the demo and the practice page share: templates, files and strict headers.
//!
//! Both pages lie at the root of the service and use relative URLs only, so they work under any
//! sub-path.

use axum::Router;
use axum::http::header;
use axum::response::{IntoResponse, Redirect, Response};
use axum::routing::get;

const POLICY: &str = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; \
    connect-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'";

/// A name and its text.
pub type File = (&'static str, &'static str);

const SHARED: [File; 2] = [
    ("base.css", include_str!("../../static/demo/base.css")),
    ("logo.svg", include_str!("../../static/demo/logo.svg")),
];

/// Serves a page's own files, and the shared ones, under `/<folder>/`.
pub fn files(folder: &str, own: &[File]) -> Router {
    own.iter()
        .chain(&SHARED)
        .fold(Router::new(), |router, &(name, text)| {
            let content_type = match name.rsplit('.').next() {
                Some("css") => "text/css; charset=utf-8",
                Some("svg") => "image/svg+xml",
                _ => "text/javascript; charset=utf-8",
            };
            let headers = [
                (header::CONTENT_TYPE, content_type),
                (header::CACHE_CONTROL, "no-cache"),
            ];
            router.route(
                &format!("/{folder}/{name}"),
                get(async move || (headers, text)),
            )
        })
}

/// Markup that is safe to send: ours, or text that was escaped.
#[derive(Clone)]
pub struct Html(String);

impl Html {
    pub fn markup(markup: &'static str) -> Self {
        Self(markup.to_owned())
    }

    pub fn text(text: &str) -> Self {
        let escapes = [
            ('&', "&amp;"),
            ('<', "&lt;"),
            ('>', "&gt;"),
            ('"', "&quot;"),
            ('\'', "&#39;"),
        ];
        Self(
            escapes
                .iter()
                .fold(text.to_owned(), |text, (plain, entity)| {
                    text.replace(*plain, entity)
                }),
        )
    }

    /// Fills each `{{name}}` in one pass, so that a value is never read as a template.
    pub fn fill(template: &'static str, values: &[(&str, Self)]) -> Self {
        let mut pieces = template.split("{{");
        let mut html = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let (name, rest) = piece
                .split_once("}}")
                .expect("our templates close their slots");
            let (_, value) = values
                .iter()
                .find(|(key, _)| *key == name)
                .expect("every slot has a value");
            html.extend([&value.0, rest]);
        }
        Self(html)
    }
}

impl FromIterator<Self> for Html {
    fn from_iter<I: IntoIterator<Item = Self>>(pieces: I) -> Self {
        Self(pieces.into_iter().map(|piece| piece.0).collect())
    }
}

impl IntoResponse for Html {
    fn into_response(self) -> Response {
        let headers = [
            (header::CONTENT_TYPE, "text/html; charset=utf-8"),
            (header::CONTENT_SECURITY_POLICY, POLICY),
            (header::REFERRER_POLICY, "same-origin"),
        ];
        (headers, self.0).into_response()
    }
}

/// The first value of a field in a query or a form.
pub fn field(encoded: &[u8], name: &str) -> Option<String> {
    let (_, value) = url::form_urlencoded::parse(encoded).find(|(key, _)| key == name)?;
    Some(value.into_owned())
}

/// To a relative path, with the query kept.
pub fn redirect(path: &str, query: Option<String>) -> Redirect {
    Redirect::to(&query.map_or(path.to_owned(), |query| format!("{path}?{query}")))
}
