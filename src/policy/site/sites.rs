//! All the sites that the service knows.

use std::collections::HashMap;
use std::sync::Arc;

use super::settings::Site;
use super::test_keys::TestOutcome;
use super::{demo, test_keys};
use crate::secret::Secret;
use crate::site_id::SiteId;

/// Configured sites are indexed, since there may be thousands. The others are few, and are scanned.
pub struct Sites {
    /// Never empty. A request that names no site means the first.
    pub configured: Vec<Arc<Site>>,
    /// One for each kind, pack, distortion level and mode, if the demo is on.
    pub demo: Vec<Arc<Site>>,
    /// The site that test challenges are stored under, if `test_keys` is on.
    pub test: Option<Site>,
    keys: HashMap<String, Arc<Site>>,
    ids: HashMap<SiteId, Arc<Site>>,
    /// The time of a look-up says nothing of how near a guess was: the map's hash has a random key,
    /// and secrets are compared in constant time. Keep the standard hasher.
    secrets: HashMap<Secret, Arc<Site>>,
}

impl Sites {
    pub fn new(configured: Vec<Arc<Site>>, with_demo: bool, with_test_keys: bool) -> Self {
        let first = configured.first().filter(|_| with_demo);
        let (mut keys, mut ids, mut secrets) = (HashMap::new(), HashMap::new(), HashMap::new());
        for site in &configured {
            keys.insert(site.key.clone(), Arc::clone(site));
            ids.insert(site.id, Arc::clone(site));
            for secret in &site.secrets {
                secrets.insert(secret.clone(), Arc::clone(site));
            }
        }
        Self {
            demo: first.map(|first| demo::sites(first)).unwrap_or_default(),
            test: with_test_keys.then(test_keys::site),
            configured,
            keys,
            ids,
            secrets,
        }
    }

    /// The site that a request names, or the first if it names none.
    pub fn requested(&self, key: &str) -> Option<&Site> {
        match key.trim() {
            "" => self.configured.first().map(Arc::as_ref),
            key => self.by_key(key),
        }
    }

    pub fn by_key(&self, key: &str) -> Option<&Site> {
        let in_demo = || self.demo.iter().find(|site| site.key == key);
        self.keys.get(key).or_else(in_demo).map(Arc::as_ref)
    }

    pub fn by_secret(&self, secret: &Secret) -> Option<&Site> {
        let in_demo = || self.demo.iter().find(|site| site.secrets.contains(secret));
        self.secrets.get(secret).or_else(in_demo).map(Arc::as_ref)
    }

    pub fn by_id(&self, id: SiteId) -> Option<&Site> {
        let built_in = || self.built_in().find(|site| site.id == id);
        self.ids.get(&id).map(Arc::as_ref).or_else(built_in)
    }

    /// The test site, and what this test site key leads to. `None` unless test keys are on.
    pub fn test_sitekey(&self, key: &str) -> Option<(&Site, TestOutcome)> {
        self.test.as_ref().zip(test_keys::of_sitekey(key.trim()))
    }

    /// Like [`Self::test_sitekey`], for a secret.
    pub fn test_secret(&self, secret: &str) -> Option<(&Site, TestOutcome)> {
        self.test.as_ref().zip(test_keys::of_secret(secret))
    }

    /// The site under which a request with this key is counted.
    pub fn id_of(&self, key: &str) -> Option<SiteId> {
        match self.test_sitekey(key) {
            Some((site, _)) => Some(site.id),
            None => self.requested(key).map(|site| site.id),
        }
    }

    /// One site for each id: the configured ones, that of the test keys, and one of the demo's.
    pub fn distinct(&self) -> impl Iterator<Item = &Site> {
        let configured = self.configured.iter().map(Arc::as_ref);
        configured.chain(self.built_in())
    }

    /// The site with this [label](Site::label) or key.
    pub fn by_label(&self, label: &str) -> Option<&Site> {
        let built_in = || self.built_in().find(|site| site.label() == label);
        self.by_key(label).or_else(built_in)
    }

    fn built_in(&self) -> impl Iterator<Item = &Site> {
        self.test.iter().chain(self.demo.first().map(Arc::as_ref))
    }
}
