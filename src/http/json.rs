//! JSON in and out.

use std::io;

use axum::body::Body;
use axum::http::HeaderValue;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use serde::de::DeserializeOwned;
use serde::{Serialize, Serializer};

use super::error::ApiError;
use super::{App, body};

/// Whatever the content type: the widget says `text/plain`, which saves it a preflight.
pub(super) async fn read<T: DeserializeOwned>(
    app: &App,
    step: &'static str,
    body: Body,
) -> Result<T, ApiError> {
    let request = body::read(body)
        .await
        .map_err(ApiError::from)
        .and_then(|bytes| parse(&bytes));
    request.inspect_err(|error| app.service.telemetry.unreadable(step, error.code))
}

pub fn parse<T: DeserializeOwned>(bytes: &[u8]) -> Result<T, ApiError> {
    let object = match bytes.trim_ascii() {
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

/// Text that needs no escaping. Looking through a picture's base64 for quotes would cost as much as
/// all the rest of the reply.
pub struct Verbatim<'a>(pub &'a str);

impl Serialize for Verbatim<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0.as_bytes())
    }
}

struct BytesAsText;

impl serde_json::ser::Formatter for BytesAsText {
    fn write_byte_array<W: ?Sized + io::Write>(
        &mut self,
        writer: &mut W,
        text: &[u8],
    ) -> io::Result<()> {
        [b"\"", text, b"\""]
            .into_iter()
            .try_for_each(|part| writer.write_all(part))
    }
}

/// A reply that may hold [`Verbatim`] text of about this length.
pub fn reply(value: &impl Serialize, verbatim_length: usize) -> Response {
    let mut bytes = Vec::with_capacity(verbatim_length + 512);
    match value.serialize(&mut serde_json::Serializer::with_formatter(
        &mut bytes,
        BytesAsText,
    )) {
        Ok(()) => (
            [(CONTENT_TYPE, HeaderValue::from_static("application/json"))],
            Body::from(bytes),
        )
            .into_response(),
        Err(_) => ApiError::unavailable().into_response(),
    }
}
