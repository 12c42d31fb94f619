//! Request bodies, bounded in size and time.

use std::time::Duration;

use axum::body::Body;
use axum::http::StatusCode;
use http_body_util::BodyExt;

use super::error::ApiError;

pub const MAX_BYTES: usize = 16 * 1024;

/// A client that is cut off while it sends sees a broken connection instead of our reply. So a body
/// that is too large is still read, and dropped, up to this size.
const MAX_DISCARDED_BYTES: usize = 256 << 20;
const TIME_LIMIT: Duration = Duration::from_secs(10);

pub enum BodyError {
    /// With the body's first bytes.
    TooLarge(Vec<u8>),
    Incomplete,
}

pub async fn read(mut body: Body) -> Result<Vec<u8>, BodyError> {
    let (mut kept, mut length) = (Vec::new(), 0);
    let reading = async {
        while let Some(frame) = body.frame().await.filter(|_| length <= MAX_DISCARDED_BYTES) {
            let data = frame?.into_data().unwrap_or_default();
            kept.extend_from_slice(&data[..data.len().min(MAX_BYTES - kept.len())]);
            length += data.len();
        }
        Ok::<_, axum::Error>(())
    };
    match tokio::time::timeout(TIME_LIMIT, reading).await {
        _ if length > MAX_BYTES => Err(BodyError::TooLarge(kept)),
        Ok(Ok(())) => Ok(kept),
        _ => Err(BodyError::Incomplete),
    }
}

impl From<BodyError> for ApiError {
    fn from(error: BodyError) -> Self {
        match error {
            BodyError::TooLarge(_) => Self::new(
                StatusCode::PAYLOAD_TOO_LARGE,
                "too-large",
                "the body is larger than 16 KiB",
            ),
            BodyError::Incomplete => {
                Self::bad_request("the body broke off, or took over 10 s to arrive")
            }
        }
    }
}
