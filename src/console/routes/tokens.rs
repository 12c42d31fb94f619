//! Makes and deletes the tokens that open one site.

use axum::body::Body;
use axum::extract::{Path, State};
use axum::http::StatusCode;
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::Value;

use super::api::{Result, Shared, read_json};
use super::caller::Caller;
use super::sites::{describe_token, find, no_such_site};
use crate::config::parse_name;
use crate::policy::site::TokenRecord;
use crate::secret::Secret;
use crate::web::ApiError;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct NewToken {
    name: String,
}

pub(super) async fn create(
    State(console): Shared,
    Extension(caller): Extension<Caller>,
    Path(key): Path<String>,
    body: Body,
) -> Result<Json<Value>> {
    let request: NewToken = read_json(body).await?;
    let refuse = |problem| ApiError::bad_request(format!("name: {problem}"));
    let name = parse_name(request.name.trim()).map_err(refuse)?;
    let is_in_file = find(&console.config.get(), &key)?.record.is_none();
    console.require_lasting().await?;
    let (id, secret) = (format!("{:016x}", rand::random::<u64>()), Secret::random());
    let token = console.change_sites(|set, now| {
        if !is_in_file && set.sites.get(&key).is_none() {
            return Err(no_such_site());
        }
        // The list of changes tells tokens apart by their names.
        if set.tokens_of(&key).iter().any(|other| other.name == name) {
            return Err(refuse(
                "the site has a token of this name; choose another".into(),
            ));
        }
        let token = TokenRecord {
            id: id.clone(),
            site: key.clone(),
            name: name.clone(),
            created: now,
            hash: secret.to_hash(),
        };
        set.add_token(token.clone(), now)
            .map_err(ApiError::bad_request)?;
        Ok(token)
    });
    let mut reply = describe_token(&token.await?);
    console.record(&caller, &key, "token-created", &name).await;
    reply["token"] = secret.expose().into();
    Ok(Json(reply))
}

/// Works also for a site that has left the config file, whose tokens would open it on its return.
pub(super) async fn delete(
    State(console): Shared,
    Extension(caller): Extension<Caller>,
    Path((key, id)): Path<(String, String)>,
) -> Result<Json<Value>> {
    let token = console.change_sites(|set, now| {
        let token = set
            .tokens
            .get(&id)
            .filter(|token| token.site == key)
            .cloned();
        set.tokens.set(&id, None, now);
        token.ok_or_else(|| {
            ApiError::new(
                StatusCode::NOT_FOUND,
                "not-found",
                "this site has no such token",
            )
        })
    });
    let token = token.await?;
    console
        .record(&caller, &key, "token-deleted", &token.name)
        .await;
    Ok(Json(describe_token(&token)))
}
