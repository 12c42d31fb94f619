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
const TIMEOUT: Duration = Duration::from_secs(10);

pub enum BodyError {
    /// With the body's first bytes.
    TooLarge(Vec<u8>),
    Incomplete,
}

pub async fn read(body: Body) -> Result<Vec<u8>, BodyError> {
    read_within(TIMEOUT, body).await
}

async fn read_within(timeout: Duration, mut body: Body) -> Result<Vec<u8>, BodyError> {
    let (mut kept, mut length) = (Vec::new(), 0);
    let reading = async {
        while let Some(frame) = body.frame().await.filter(|_| length <= MAX_DISCARDED_BYTES) {
            let data = frame?.into_data().unwrap_or_default();
            kept.extend_from_slice(&data[..data.len().min(MAX_BYTES - kept.len())]);
            length += data.len();
        }
        Ok::<_, axum::Error>(())
    };
    match tokio::time::timeout(timeout, reading).await {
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

#[cfg(test)]
mod tests {
    use std::convert::Infallible;

    use axum::response::IntoResponse;

    use super::*;

    #[test]
    fn the_server_leaves_time_to_reply_to_a_late_body() {
        assert_eq!(TIMEOUT.as_secs(), 10);
        assert!(TIMEOUT < crate::server::Settings::default().timeouts.body);
    }

    #[tokio::test]
    async fn a_body_that_trickles_is_refused_at_the_timeout() {
        let trickle = futures_util::stream::unfold((), async |()| {
            tokio::time::sleep(Duration::from_millis(10)).await;
            Some((Ok::<_, Infallible>(" "), ()))
        });
        let body = read_within(Duration::from_millis(50), Body::from_stream(trickle)).await;
        let error = ApiError::from(body.unwrap_err());
        assert_eq!(error.code, "bad-request");
        assert_eq!(error.into_response().status(), 400);
    }
}
