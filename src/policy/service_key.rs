//! The service's key, with which addresses are hashed. Without one, trying every IPv4 address would
//! reverse a hash in seconds.

use std::sync::Arc;

use arc_swap::ArcSwapOption;
use serde::{Deserialize, Serialize};

use crate::clock::{MINUTE, Millis};
use crate::digest::Digest;
use crate::secret::Secret;
use crate::store::{Archive, Result, Versioned};

const DOCUMENT: &str = "service-key";
/// How often a replica makes sure that Redis still has the key.
const CHECK_INTERVAL: Millis = MINUTE;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct HashKey([u8; 16]);

impl HashKey {
    pub fn digest(self, purpose: &str, parts: &[&[u8]]) -> Digest {
        Digest::of(purpose, &[&[&self.0[..]], parts].concat())
    }
}

impl Versioned for Option<HashKey> {}

/// The config's `service_key`, or else one that is made once and kept in the durable store.
pub struct ServiceKey {
    archive: Arc<Archive>,
    /// The key, and when to compare it with the store's again.
    known: ArcSwapOption<(HashKey, Millis)>,
}

impl ServiceKey {
    pub fn new(configured: Option<&Secret>, archive: Arc<Archive>) -> Self {
        let key = configured
            .map(|text| HashKey(Digest::of("service key", &[text.expose().as_bytes()]).0));
        Self {
            archive,
            known: ArcSwapOption::from_pointee(key.map(|key| (key, Millis::MAX))),
        }
    }

    pub async fn get(&self) -> Result<HashKey> {
        match self.known() {
            Some((key, _)) => Ok(key),
            None => self.agree().await,
        }
    }

    /// Keeps all replicas on one key, also after the store has lost it.
    pub async fn save(&self) -> Result<()> {
        match self.known() {
            Some((_, due)) if self.archive.now() < due => Ok(()),
            _ => self.agree().await.map(drop),
        }
    }

    fn known(&self) -> Option<(HashKey, Millis)> {
        self.known.load().as_deref().copied()
    }

    /// Adopts the store's key, or gives it ours if it has none.
    async fn agree(&self) -> Result<HashKey> {
        let own = self
            .known()
            .map_or_else(|| HashKey(rand::random()), |(key, _)| key);
        let stored = self.archive.update(vec![DOCUMENT.into()], |found| {
            Ok(match self.archive.decode(&found[0])? {
                Some(stored) => (Vec::new(), stored),
                None => (vec![found[0].replace(&Some(own), Millis::MAX)], own),
            })
        });
        let key = stored.await?;
        let interval = if self.archive.is_shared() {
            CHECK_INTERVAL
        } else {
            0
        };
        self.known
            .store(Some(Arc::new((key, self.archive.now() + interval))));
        Ok(key)
    }
}
