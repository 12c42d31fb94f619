//! JSON request bodies.

use std::net::IpAddr;

use axum::body::Body;
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::error::ApiError;
use super::{App, body};

/// What may still be read of a request that has a fault in another field.
#[derive(Deserialize)]
struct SiteOnly {
    sitekey: Option<String>,
}

/// Ignores the content type, because the widget sends `text/plain` to avoid a CORS preflight.
pub(super) async fn read<T: DeserializeOwned>(
    app: &App,
    step: &'static str,
    address: Option<IpAddr>,
    body: Body,
) -> Result<T, ApiError> {
    let refuse = |error: ApiError, site: Option<SiteOnly>| {
        // A challenge that names no site is for the default one.
        let default = (step == "challenge").then_some("");
        let sitekey = site
            .as_ref()
            .and_then(|site| site.sitekey.as_deref().or(default));
        let reference = app
            .service
            .report_unread(step, error.code, address, sitekey);
        error.with_reference(Some(reference))
    };
    let bytes = body::read(body).await;
    let bytes = bytes.map_err(|error| refuse(error.into(), None))?;
    parse(&bytes).map_err(|error| refuse(error, parse(&bytes).ok()))
}

pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, ApiError> {
    let object = match without_bom(bytes).trim_ascii() {
        [] => b"{}",
        object @ [b'{', ..] => object,
        // Serde would fill a struct from an array.
        _ => return Err(ApiError::bad_request("the body must be a JSON object")),
    };
    let mut json = serde_json::Deserializer::from_slice(object);
    let value = serde_path_to_error::deserialize(&mut json)
        .map_err(|error| ApiError::bad_request(error.to_string()))?;
    json.end()
        .map_err(|error| ApiError::bad_request(error.to_string()))?;
    Ok(value)
}

/// .NET's UTF-8 writers start with a byte order mark, which `serde_json` refuses.
pub(super) fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}
