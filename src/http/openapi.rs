//! `GET /openapi.json`, generated from the handlers and their types.

use axum::Json;
use utoipa::OpenApi;
use utoipa::openapi::{self, RefOr, Required, Server};

use super::{answer, challenge, health, verify};

#[derive(OpenApi)]
#[openapi(paths(
    challenge::challenge,
    answer::answer,
    verify::verify,
    health::live,
    health::ready
))]
struct Api;

pub async fn document() -> Json<openapi::OpenApi> {
    let mut api = Api::openapi();
    // Relative to the document, so that it holds under a sub-path.
    api.servers = Some(vec![Server::new(".")]);
    let paths = &mut api.paths.paths;
    // These bodies may be left out. Utoipa's `Option` would also allow `null`, which is refused.
    for path in ["/challenge", verify::PATHS[0]] {
        let post = paths.get_mut(path).and_then(|item| item.post.as_mut());
        if let Some(RefOr::T(body)) = post.and_then(|post| post.request_body.as_mut()) {
            body.required = Some(Required::False);
        }
    }
    if let Some(operation) = paths
        .get(verify::PATHS[0])
        .and_then(|item| item.post.clone())
    {
        for path in verify::PATHS {
            paths.insert(path.into(), verify::describe(path, &operation));
        }
    }
    Json(api)
}
