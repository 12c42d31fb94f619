//! JSON request bodies.

use serde::de::DeserializeOwned;

use super::ApiError;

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
pub fn without_bom(bytes: &[u8]) -> &[u8] {
    bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes)
}
