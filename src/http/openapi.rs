//! `GET /openapi.json`, generated from the handlers and their types.

use axum::Json;
use utoipa::openapi::{self, Ref, RefOr, Required, Schema, Server};
use utoipa::{OpenApi, ToSchema};

use super::verify::Dialect;
use super::{answer, challenge, health, status, verify};
use crate::flow::{DrawnPuzzle, Task};
use crate::gate;

#[derive(OpenApi)]
#[openapi(paths(
    challenge::challenge,
    answer::answer,
    status::status,
    verify::verify,
    gate::routes::check,
    gate::routes::refusal_again,
    gate::routes::pass,
    health::live,
    health::ready
))]
struct Api;

pub async fn document() -> Json<openapi::OpenApi> {
    let mut api = Api::openapi();
    // Relative, so that it is right under a sub-path too.
    api.servers = Some(vec![Server::new(".")]);
    // Utoipa ignores `untagged` on a variant, and would give the last one a `kind` of its own.
    let task = api
        .components
        .as_mut()
        .and_then(|all| all.schemas.get_mut(&*Task::name()));
    if let Some(RefOr::T(Schema::OneOf(task))) = task {
        task.items.pop();
        task.items
            .push(Ref::from_schema_name(DrawnPuzzle::name()).into());
    }
    let paths = &mut api.paths.paths;
    // These bodies may be left out. Utoipa's `Option` would also allow `null`, which is refused.
    for path in ["/challenge", Dialect::Native.path()] {
        let post = paths.get_mut(path).and_then(|item| item.post.as_mut());
        if let Some(RefOr::T(body)) = post.and_then(|post| post.request_body.as_mut()) {
            body.required = Some(Required::False);
        }
    }
    if let Some(operation) = paths
        .get(Dialect::Native.path())
        .and_then(|item| item.post.clone())
    {
        for path in Dialect::ALL.map(Dialect::path) {
            paths.insert(path.into(), verify::describe(path, &operation));
        }
    }
    Json(api)
}
