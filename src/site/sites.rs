//! All the sites that the service knows.

use std::sync::Arc;

use super::{Secret, Site, SiteId, demo, test_keys};

pub struct Sites {
    /// Never empty. A request that names no site means the first.
    pub configured: Vec<Arc<Site>>,
    /// One for each kind, pack, distortion level and mode, if the demo is on.
    pub demo: Vec<Arc<Site>>,
    /// The site that test challenges are stored under, if `test_keys` is on.
    pub test: Option<Site>,
}

impl Sites {
    pub fn new(configured: Vec<Arc<Site>>, with_demo: bool, with_test_keys: bool) -> Self {
        let first = configured.first().filter(|_| with_demo);
        Self {
            demo: first.map(|first| demo::sites(first)).unwrap_or_default(),
            test: with_test_keys.then(test_keys::site),
            configured,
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
        self.non_test().find(|site| site.key == key)
    }

    pub fn by_secret(&self, secret: &Secret) -> Option<&Arc<Site>> {
        self.non_test().find(|site| site.secrets.contains(secret))
    }

    pub fn by_id(&self, id: SiteId) -> Option<&Site> {
        self.all().find(|site| site.id == id)
    }

    pub fn all(&self) -> impl Iterator<Item = &Site> {
        self.non_test().map(Arc::as_ref).chain(&self.test)
    }

    fn non_test(&self) -> impl Iterator<Item = &Arc<Site>> {
        self.configured.iter().chain(&self.demo)
    }
}
