//! A site's `deny_email_domains`.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::files::open_domain_list;
use super::reader::Reader;
use crate::policy::DomainList;
use crate::policy::site::Sites;

const KEY: &str = "deny_email_domains";

/// Opens each file once, however many sites name it.
pub struct DomainFiles<'a> {
    /// The sites that a reload would replace.
    running: Option<&'a Sites>,
    opened: HashMap<PathBuf, Result<Arc<DomainList>, String>>,
}

impl<'a> DomainFiles<'a> {
    pub fn new(running: Option<&'a Sites>) -> Self {
        let opened = HashMap::new();
        Self { running, opened }
    }

    pub fn read(&mut self, site: &mut Reader) -> Vec<(PathBuf, Arc<DomainList>)> {
        let (folder, warn) = (site.folder(KEY), site.warner(KEY));
        let lists = site.list(KEY, |name| {
            let path = folder.join(name);
            if !path.exists() {
                return Err(format!("there is no file {}; this key names files, which have a domain on each line", path.display()));
            }
            let opened = self.opened.entry(path.clone());
            let list = opened.or_insert_with(|| open_domain_list(&path).map(Arc::new)).clone()?;
            if list.is_empty() && self.had_domains(&path) {
                return Err(format!("{name:?} has become empty, as after a failed download. If you mean that, restart the service"));
            } else if list.is_empty() {
                warn(format!("{name:?} has no domain, so it blocks nobody"));
            }
            Ok((path, list))
        });
        lists.unwrap_or_default()
    }

    fn had_domains(&self, path: &Path) -> bool {
        let sites = self.running.iter().flat_map(|sites| &sites.configured);
        let mut lists = sites.flat_map(|site| &site.deny_email_domains);
        lists.any(|(before, list)| before == path && !list.is_empty())
    }
}
