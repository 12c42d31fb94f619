//! `GET /console/api/changes`

use axum::extract::{RawQuery, State};
use axum::{Extension, Json};
use serde_json::{Value, json};

use super::api::{Result, Shared, parameter, unavailable};
use super::caller::Caller;
use crate::clock::rfc3339;

const LATEST: usize = 200;

pub(super) async fn list(
    State(console): Shared,
    Extension(caller): Extension<Caller>,
    RawQuery(query): RawQuery,
) -> Result<Json<Value>> {
    let config = console.config.get();
    let site = caller.find_site(&config, parameter(query.as_deref(), "site").as_deref())?;
    let mut changes = console.changes.list().await.map_err(unavailable)?;
    changes.retain(|change| site.is_none_or(|site| change.site.as_deref() == Some(site.label())));
    // A site's token is not told of the site's other tokens, unless they change something.
    changes.retain(|change| caller.is_operator() || !change.action.starts_with("token-"));
    let changes = changes.iter().take(LATEST).map(|change| {
        json!({
            "time": rfc3339(change.time),
            "by": change.author.name,
            "token_id": change.author.token_id,
            "site": change.site,
            "action": change.action,
            "detail": change.detail,
        })
    });
    Ok(Json(json!({ "changes": Vec::from_iter(changes) })))
}
