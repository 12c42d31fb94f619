//! Serves the widget's files, which `static/build.js` has bundled and compressed into `static/dist`.

use axum::Router;
use axum::http::{HeaderMap, HeaderValue, StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::get;
use headers::{HeaderMapExt, IfNoneMatch};
use negotiator::preferred_encodings;

/// In the order of preference, which is smallest output first.
const ENCODINGS: &[&str] = &["br", "gzip"];

struct Asset {
    route: &'static str,
    hash: &'static str,
    plain: &'static [u8],
    gzip: &'static [u8],
    brotli: &'static [u8],
}

/// Embeds a file of `static/dist` with its compressed copies.
macro_rules! asset {
    ($path:literal, $hash:literal) => {
        Asset {
            route: concat!("/", $path),
            hash: $hash,
            plain: include_bytes!($path),
            gzip: include_bytes!(concat!($path, ".gz")),
            brotli: include_bytes!(concat!($path, ".br")),
        }
    };
}

// Defines `ASSETS`, `LANGUAGES` and `VERSION`, which is the hash in the widget's `?v=`.
include!("../../static/dist/assets.rs");

pub fn routes<S: Clone + Send + Sync + 'static>() -> Router<S> {
    ASSETS.iter().fold(Router::new(), |router, asset| {
        let serve = async move |uri: Uri, headers: HeaderMap| asset.reply(&uri, &headers);
        router.route(asset.route, get(serve))
    })
}

impl Asset {
    fn reply(&self, uri: &Uri, request: &HeaderMap) -> Response {
        let lines = request.get_all(header::ACCEPT_ENCODING).iter();
        let accepted = Vec::from_iter(lines.flat_map(HeaderValue::to_str))
            .join(",")
            .to_lowercase();
        let encodings = preferred_encodings(Some(&accepted), Some(ENCODINGS), Some(ENCODINGS));
        let (encoding, body) = match encodings.first().map(String::as_str) {
            Some("br") => (Some("br"), self.brotli),
            Some("gzip") => (Some("gzip"), self.gzip),
            _ => (None, self.plain),
        };
        let etag = format!("\"{}-{}\"", self.hash, encoding.unwrap_or("plain"));
        let cached = request.typed_get::<IfNoneMatch>().zip(etag.parse().ok());
        let is_fresh = cached.is_some_and(|(cached, etag)| !cached.precondition_passes(&etag));
        let headers = [
            (header::ETAG, etag.as_str()),
            (header::CACHE_CONTROL, self.cache_control(uri)),
            (header::VARY, "Accept-Encoding"),
            // For pages that isolate themselves with Cross-Origin-Embedder-Policy.
            (
                header::HeaderName::from_static("cross-origin-resource-policy"),
                "cross-origin",
            ),
        ];
        if is_fresh {
            return (StatusCode::NOT_MODIFIED, headers).into_response();
        }
        let content_type = [(header::CONTENT_TYPE, self.content_type())];
        let encoding = encoding.map(|name| [(header::CONTENT_ENCODING, name)]);
        (headers, content_type, encoding, body).into_response()
    }

    fn content_type(&self) -> &'static str {
        if self.route.ends_with(".json") {
            "application/json"
        } else {
            "text/javascript; charset=utf-8"
        }
    }

    /// A file is cached for good only if the URL names this version. During an upgrade, a widget
    /// may ask a replica of another version.
    fn cache_control(&self, uri: &Uri) -> &'static str {
        if !self.route.starts_with("/widget/") {
            "public, max-age=600"
        } else if uri.query().and_then(|query| query.strip_prefix("v=")) == Some(VERSION) {
            "public, max-age=31536000, immutable"
        } else {
            "no-cache"
        }
    }
}

#[cfg(test)]
mod tests {
    use axum::body::Body;
    use axum::http::Request;
    use http_body_util::BodyExt;
    use tower::ServiceExt;

    use super::*;

    async fn fetch(uri: &str, headers: &[(&str, &str)]) -> Response {
        let request = headers
            .iter()
            .fold(Request::get(uri), |request, (name, value)| {
                request.header(*name, *value)
            });
        routes()
            .oneshot(request.body(Body::empty()).unwrap())
            .await
            .unwrap()
    }

    fn asset(route: &str) -> &'static Asset {
        ASSETS.iter().find(|asset| asset.route == route).unwrap()
    }

    #[tokio::test]
    async fn sends_the_smallest_encoding_that_the_client_accepts() {
        let widget = asset("/widget.js");
        for (accepted, encoding, body) in [
            ("gzip, deflate, br, zstd", Some("br"), widget.brotli),
            ("*", Some("br"), widget.brotli),
            ("GZIP;q=0.5", Some("gzip"), widget.gzip),
            ("br ; q=0.0, *", Some("gzip"), widget.gzip),
            ("br;Q=0, gzip", Some("gzip"), widget.gzip),
            ("zstd, *;q=0", None, widget.plain),
            (";,=;", None, widget.plain),
        ] {
            let reply = fetch("/widget.js", &[("accept-encoding", accepted)]).await;
            let headers = reply.headers();
            let sent = headers
                .get("content-encoding")
                .map(|name| name.to_str().unwrap());
            assert_eq!(sent, encoding, "{accepted}");
            assert_eq!(headers["content-type"], "text/javascript; charset=utf-8");
            assert_eq!(headers["vary"], "Accept-Encoding");
            assert_eq!(reply.into_body().collect().await.unwrap().to_bytes(), body);
        }
    }

    #[tokio::test]
    async fn an_etag_revalidates_only_its_own_encoding() {
        let first = fetch("/widget.js", &[("accept-encoding", "br")]).await;
        let etag = first.headers()["etag"].to_str().unwrap();
        for (accepted, tags, status) in [
            ("br", etag.to_owned(), 304),
            ("br", format!("\"other\", W/{etag}"), 304),
            ("br", "\"other\"".to_owned(), 200),
            ("gzip", etag.to_owned(), 200),
        ] {
            let headers = [("accept-encoding", accepted), ("if-none-match", &tags)];
            assert_eq!(
                fetch("/widget.js", &headers).await.status(),
                status,
                "{tags}"
            );
        }
    }

    #[tokio::test]
    async fn only_a_file_of_this_version_is_cached_for_good() {
        for (uri, expected) in [
            (
                format!("/widget/pbkdf2.js?v={VERSION}"),
                "public, max-age=31536000, immutable",
            ),
            ("/widget/pbkdf2.js?v=older".to_owned(), "no-cache"),
            ("/widget/pbkdf2.js".to_owned(), "no-cache"),
            (format!("/widget.js?v={VERSION}"), "public, max-age=600"),
        ] {
            assert_eq!(
                fetch(&uri, &[]).await.headers()["cache-control"],
                expected,
                "{uri}"
            );
        }
    }
}
