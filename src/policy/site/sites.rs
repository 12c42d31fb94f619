//! All the sites that the service knows.

use std::collections::HashMap;
use std::sync::Arc;

use super::{Secret, Site, demo, test_keys};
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
    pub fn requested(&self, key: &str) -> Option<&Arc<Site>> {
        match key.trim() {
            "" => self.configured.first(),
            key => self.by_key(key),
        }
    }

    pub fn by_key(&self, key: &str) -> Option<&Arc<Site>> {
        let in_demo = || self.demo.iter().find(|site| site.key == key);
        self.keys.get(key).or_else(in_demo)
    }

    pub fn by_secret(&self, secret: &Secret) -> Option<&Arc<Site>> {
        let in_demo = || self.demo.iter().find(|site| site.secrets.contains(secret));
        self.secrets.get(secret).or_else(in_demo)
    }

    pub fn by_id(&self, id: SiteId) -> Option<&Site> {
        let built_in = || self.built_in().find(|site| site.id == id);
        self.ids.get(&id).map(Arc::as_ref).or_else(built_in)
    }

    /// What the console counts apart: each configured site, the demo as one, and the test keys.
    pub fn counted(&self) -> impl Iterator<Item = (SiteId, &str)> {
        let configured = self.configured.iter().map(Arc::as_ref);
        let sites = configured
            .chain(&self.test)
            .map(|site| (site.id, &site.key[..]));
        sites.chain(self.demo.first().map(|site| (site.quota_id, demo::KEY)))
    }

    /// The key in [`Self::counted`], unless the site has been removed.
    pub fn counted_key(&self, id: SiteId) -> Option<&str> {
        let is_demo = self.demo.first().is_some_and(|site| site.quota_id == id);
        let key = || self.by_id(id).map(|site| &site.key[..]);
        is_demo.then_some(demo::KEY).or_else(key)
    }

    /// For a key in [`Self::counted`], a site that counts under it.
    pub fn by_counted_key(&self, key: &str) -> Option<&Site> {
        let found = match key {
            demo::KEY => self.demo.first(),
            _ => self.by_key(key),
        };
        let test = || self.test.as_ref().filter(|site| site.key == key);
        found.map(Arc::as_ref).or_else(test)
    }

    pub fn all(&self) -> impl Iterator<Item = &Site> {
        let configured = self.configured.iter().map(Arc::as_ref);
        configured.chain(self.built_in())
    }

    fn built_in(&self) -> impl Iterator<Item = &Site> {
        self.demo.iter().map(Arc::as_ref).chain(&self.test)
    }
}
