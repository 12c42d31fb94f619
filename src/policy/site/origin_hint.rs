//! Advice for a refused page that is probably the site's own.

use super::hostname::{Hostname, OPAQUE};
use super::settings::Site;

impl Site {
    /// What to add so that this hostname is allowed, if a close relative of it is listed.
    ///
    /// Anybody can read the hint, so it names only the hostname's parent or child, which the caller
    /// could have found by trying.
    pub fn hint_for(&self, hostname: &str) -> Option<String> {
        let add = format!("add '{hostname}' to hostnames");
        let is_listed = |name: &str| self.hostnames.contains(&Hostname::Exact(name.into()));
        let mut parents = hostname
            .match_indices('.')
            .map(|(dot, _)| &hostname[dot + 1..]);
        let children = [
            Hostname::Exact(format!("www.{hostname}")),
            Hostname::Subdomains(hostname.into()),
        ];
        if hostname == OPAQUE {
            Some(format!(
                "serve the page over HTTP and outside a sandbox, or {add}, which lets any page use this site key"
            ))
        } else if let Some(parent) = parents.find(|parent| is_listed(parent)) {
            Some(format!(
                "'{parent}' does not cover its subdomains, so {add}, or '*.{parent}' for all of them"
            ))
        } else {
            let child = children
                .iter()
                .find(|child| self.hostnames.contains(child))?;
            Some(format!("'{child}' does not cover its parent, so {add}"))
        }
    }
}
