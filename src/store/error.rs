//! How a store fails.

/// The outcome is unknown, so the caller lets nothing pass. The text is safe to log.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct StoreError(pub String);

pub type Result<T> = std::result::Result<T, StoreError>;
