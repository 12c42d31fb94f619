//! Typed documents, and the clock that all replicas share.
//!
//! A document is a version byte and then postcard. Postcard has no field names, so any change to a
//! stored type needs a new version and a reader for the old one.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::clock::{Clock, Millis};
use crate::store::{Document, Documents, Result, StoreError};

const VERSION: u8 = 1;
/// A smaller difference between two clocks may be only the time that a reply took.
const LEAST_SKEW: u64 = 1500;
/// How often a change is made again because another replica's came first.
const ATTEMPTS: u32 = 8;

pub struct Archive {
    documents: Arc<dyn Documents>,
    clock: Clock,
    /// How far the shared clock was ahead of this process's at the latest read.
    skew: AtomicI64,
}

/// A document as it was read, which may be absent.
pub struct Found {
    pub name: String,
    data: Option<Vec<u8>>,
}

impl Found {
    pub fn decode<T: DeserializeOwned + Default>(&self) -> Result<T> {
        let fault = |fault| StoreError(format!("the console's document {} {fault}", self.name));
        match self.data.as_deref() {
            None => Ok(T::default()),
            Some([VERSION, rest @ ..]) => {
                postcard::from_bytes(rest).map_err(|_| fault("is damaged"))
            }
            Some(_) => Err(fault(
                "has an unknown format version; is a newer release using it?",
            )),
        }
    }

    pub fn replace(&self, value: &impl Serialize, expires: Millis) -> Result<Document> {
        let data = postcard::to_extend(value, vec![VERSION]);
        Ok(Document {
            name: self.name.clone(),
            data: data.map_err(|error| StoreError(error.to_string()))?,
            expires,
        })
    }
}

impl Archive {
    pub fn new(documents: Arc<dyn Documents>, clock: Clock) -> Self {
        Self {
            documents,
            clock,
            skew: AtomicI64::new(0),
        }
    }

    pub fn now(&self) -> Millis {
        let skew = self.skew.load(Relaxed);
        self.clock.now().saturating_add_signed(skew)
    }

    pub async fn read(&self, names: Vec<String>) -> Result<Vec<Found>> {
        let before = self.clock.now();
        let snapshot = self.documents.read(&names, before).await?;
        let own = snapshot.now.clamp(before, self.clock.now().max(before));
        let skew = snapshot.now.wrapping_sub(own).cast_signed();
        let is_real = skew.unsigned_abs() >= LEAST_SKEW;
        self.skew.store(if is_real { skew } else { 0 }, Relaxed);
        let found = names.into_iter().zip(snapshot.data);
        Ok(found.map(|(name, data)| Found { name, data }).collect())
    }

    /// Changes documents in one atomic step. The first stands for all: whoever writes any of them must
    /// change it, and put it first. `change` may be called again, and may return none to write.
    pub async fn update<T>(
        &self,
        names: Vec<String>,
        change: impl Fn(&[Found]) -> Result<(Vec<Document>, T)>,
    ) -> Result<T> {
        for attempt in 1..=ATTEMPTS {
            let found = self.read(names.clone()).await?;
            let (documents, outcome) = change(&found)?;
            let expected = found.first().and_then(|first| first.data.as_deref());
            if documents.is_empty()
                || self
                    .documents
                    .write_if(expected, documents, self.now())
                    .await?
            {
                return Ok(outcome);
            }
            let pause = rand::random_range(0..=10 * attempt);
            tokio::time::sleep(Duration::from_millis(pause.into())).await;
        }
        Err(StoreError(
            "other replicas keep writing the same document".into(),
        ))
    }

    pub async fn save(&self) -> Result<()> {
        self.documents.save(self.now()).await
    }
}
