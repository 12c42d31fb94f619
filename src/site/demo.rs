//! The demo's variants. Each is a site of its own, because no request may choose its puzzle.

use std::sync::{Arc, LazyLock};

use super::{Hostname, Secret, Site, SiteId};
use crate::puzzle::Kind;
use crate::render::{Distortion, Pack};

pub const KEY_PREFIX: &str = "demo.";

/// One for the life of the process, so that a sign-up under way survives a reload.
static SECRET: LazyLock<Secret> = LazyLock::new(Secret::random);

/// They take their other settings from `first`. They allow any hostname, since the demo's is unknown.
pub fn sites(first: &Site) -> Vec<Arc<Site>> {
    let mut sites = Vec::new();
    for &kind in Kind::ALL {
        for name in Pack::BUILT_IN {
            let pack = Pack::built_in(name).filter(|pack| pack.check(kind).is_ok());
            let Some(pack) = pack else { continue };
            sites.extend(Distortion::ALL.map(|distortion| {
                let key = format!("{KEY_PREFIX}{}.{name}.{}", kind.name(), distortion.name());
                Arc::new(Site {
                    id: SiteId::of(&key),
                    quota_id: SiteId::of(KEY_PREFIX),
                    secrets: vec![Secret::new(&format!("{}{key}", SECRET.expose()))],
                    key,
                    hostnames: vec![Hostname::Any],
                    kind,
                    blanks: kind.spec().default_blanks,
                    symbols: vec![name.into()],
                    packs: vec![Arc::clone(&pack)],
                    distortion,
                    ..first.clone()
                })
            }));
        }
    }
    sites
}
