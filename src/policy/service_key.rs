//! The service's key, with which addresses and mailboxes are hashed. Without one, trying every IPv4 address would
//! reverse a hash in seconds.

use std::sync::Arc;

use arc_swap::ArcSwapOption;
use serde::{Deserialize, Serialize};

use crate::clock::Millis;
use crate::digest::Digest;
use crate::secret::Secret;
use crate::store::{Archive, Period, Result, Versioned};

const DOCUMENT: &str = "service-key";

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct HashKey([u8; 16]);

impl HashKey {
    pub fn of(text: &str) -> Self {
        Self(Digest::of("service key", &[text.as_bytes()]).0)
    }

    pub fn digest(self, purpose: &str, parts: &[&[u8]]) -> Digest {
        Digest::of(purpose, &[&[&self.0[..]], parts].concat())
    }
}

impl Versioned for Option<HashKey> {}

/// The config's `service_key`, or else one that is made once and kept in the durable store.
pub struct ServiceKey {
    archive: Arc<Archive>,
    /// The key, and when it was compared with the store's. A configured one never is.
    known: ArcSwapOption<(HashKey, Option<Period>)>,
}

impl ServiceKey {
    pub fn new(configured: Option<&Secret>, archive: Arc<Archive>) -> Self {
        let key = configured.map(|text| HashKey::of(text.expose()));
        Self {
            archive,
            known: ArcSwapOption::from_pointee(key.map(|key| (key, None))),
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
            Some((_, None)) => Ok(()),
            Some((_, Some(period)))
                if self.archive.is_shared() && period == self.archive.period() =>
            {
                Ok(())
            }
            _ => self.agree().await.map(drop),
        }
    }

    fn known(&self) -> Option<(HashKey, Option<Period>)> {
        self.known.load().as_deref().copied()
    }

    /// Adopts the store's key, or gives it ours if it has none.
    async fn agree(&self) -> Result<HashKey> {
        let period = self.archive.period();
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
        self.known.store(Some(Arc::new((key, Some(period)))));
        Ok(key)
    }
}
