//! Typed documents, and the clock that all replicas share.
//!
//! A document is a version byte and then postcard. Postcard has no field names, so any change to a
//! stored type needs a new version and a reader for the old one.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering::Relaxed};
use std::time::Duration;

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::{Document, Documents};
use crate::clock::{Clock, Millis, OncePerHour};
use crate::store::{Result, StoreError};

const VERSION: u8 = 1;
/// A smaller difference between two clocks may be only the time that a reply took.
const LEAST_SKEW: u64 = 1500;
/// How many times a change is tried while other replicas' writes keep coming first.
const ATTEMPTS: u32 = 8;

pub struct Archive {
    documents: Arc<dyn Documents>,
    clock: Clock,
    /// How far the shared clock was ahead of this process's at the latest read.
    skew: AtomicI64,
    damage_warning: OncePerHour,
}

/// A document as it was read, which may be absent.
pub struct Found {
    pub name: String,
    data: Option<Vec<u8>>,
}

impl Found {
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
            damage_warning: OncePerHour::default(),
        }
    }

    /// Whether other replicas use these documents too.
    pub fn is_shared(&self) -> bool {
        self.documents.is_shared()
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

    /// A damaged document counts as empty, so that the next write replaces it.
    pub fn decode<T: DeserializeOwned + Default>(&self, found: &Found) -> Result<T> {
        Ok(self.decode_if_intact(found)?.unwrap_or_default())
    }

    /// `None` if the document is absent or damaged.
    pub fn decode_if_intact<T: DeserializeOwned>(&self, found: &Found) -> Result<Option<T>> {
        let name = &found.name;
        match found.data.as_deref() {
            None => Ok(None),
            Some([VERSION, rest @ ..]) => {
                let value = postcard::from_bytes(rest).ok();
                if value.is_none() && self.damage_warning.is_due(self.now()) {
                    tracing::warn!("the console's document {name} is damaged, and counts as empty");
                }
                Ok(value)
            }
            Some(_) => Err(StoreError(format!(
                "the console's document {name} has an unknown format version; is a newer release using it?"
            ))),
        }
    }

    /// Changes documents in one atomic step. Only the first is compared to find another replica's
    /// write, so every write must change it. After such a conflict `change` is called again. To
    /// write nothing, `change` returns no documents.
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
