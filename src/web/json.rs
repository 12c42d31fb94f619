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

/// An error of [`parse`] without the values that it quotes, which may say who the visitor is.
pub fn without_values(message: &str) -> String {
    const MAX_CHARS: usize = 120;
    let message = message
        .rsplit_once(" at line ")
        .map_or(message, |(text, _)| text);
    let Some((path, problem)) = message.split_once(": ") else {
        return message.chars().take(MAX_CHARS).collect();
    };
    // The deeper parts of a path are the client's own keys.
    let field = path.split(['.', '[']).next().filter(|name| {
        name.len() <= 12 && !name.is_empty() && name.bytes().all(|byte| byte.is_ascii_lowercase())
    });
    let problem = match problem.rsplit_once(", expected ") {
        // A colon means that the split above fell inside one of the client's keys.
        Some((_, expected)) if !expected.contains(':') => format!("expected {expected}"),
        None if !problem.contains(['"', '`', ':']) => problem.into(),
        _ => "cannot be read".into(),
    };
    let text = format!("{}: {problem}", field.unwrap_or("the body"));
    text.chars().take(MAX_CHARS).collect()
}
