//! Named documents with an expiry.

use async_trait::async_trait;

use crate::clock::Millis;
use crate::store::Result;

#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Document {
    pub name: String,
    /// The first byte is the version of its format.
    pub data: Vec<u8>,
    /// `Millis::MAX` for never.
    pub expires: Millis,
}

/// Documents as they all were at one moment.
pub struct Reading {
    /// By the clock that all replicas share.
    pub now: Millis,
    /// In the order of the names.
    pub data: Vec<Option<Vec<u8>>>,
}

#[async_trait]
pub trait Documents: Send + Sync {
    async fn read(&self, names: &[String], now: Millis) -> Result<Reading>;

    /// Compare and set: writes all of the documents if the first still holds `expected`, and else
    /// none. Returns whether it wrote.
    async fn write_if(
        &self,
        expected: Option<&[u8]>,
        documents: Vec<Document>,
        now: Millis,
    ) -> Result<bool>;

    /// Whether other replicas use these documents too.
    fn is_shared(&self) -> bool {
        true
    }

    /// Changes whenever the store may have lost writes, as at a new connection. This sends no command.
    fn connections(&self) -> u64 {
        0
    }

    /// Frees what has expired and makes the rest durable, where that does not happen by itself. The
    /// first call also reads what an earlier process saved.
    async fn save(&self, _now: Millis) -> Result<()> {
        Ok(())
    }

    /// Why a document with no expiry would not last, if that is known, and what to change.
    async fn why_transient(&self) -> Result<Option<String>> {
        Ok(None)
    }

    /// A damaged file that was found, and what became of it.
    fn damage(&self) -> Option<String> {
        None
    }
}
