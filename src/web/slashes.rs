//! Doubled slashes, as in `//verify` from a base URL that ends in one.
//!
//! tower-http's `NormalizePathLayer` leaves those in the middle of a path. It must also wrap the
//! router, which an application could then no longer nest.

use axum::Router;
use axum::extract::Request;
use axum::http::Uri;
use tower::ServiceExt;

/// A request that matches no route is tried once more, with its slashes merged.
pub fn ignore_doubled(router: Router) -> Router {
    let second_try = router.clone().with_state(());
    router.fallback_service(ServiceExt::<Request>::map_request(second_try, merge_in))
}

pub fn merge(path: &str) -> String {
    let mut characters = Vec::from_iter(path.chars());
    characters.dedup_by(|next, previous| [*previous, *next] == ['/'; 2]);
    String::from_iter(characters)
}

fn merge_in(mut request: Request) -> Request {
    let path = merge(request.uri().path());
    let query = request.uri().query().map(|query| format!("?{query}"));
    if let Ok(uri) = Uri::try_from(path + &query.unwrap_or_default()) {
        *request.uri_mut() = uri;
    }
    request
}
