//! The demo's variants. Each is a site of its own, because no request may choose its puzzle.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use super::{Hostname, Mode, Secret, Site};
use crate::puzzle::Kind;
use crate::render::{Distortion, Pack};
use crate::site_id::SiteId;

pub const KEY_PREFIX: &str = "demo.";
/// Stands for all the variants.
pub const LABEL: &str = "demo.*";

/// One for the life of the process, so that a sign-up under way survives a reload.
static SECRET: LazyLock<Secret> = LazyLock::new(Secret::random);

/// They take their other settings from `first`. They allow any hostname, since the demo's is unknown.
pub fn sites(first: &Site) -> Vec<Arc<Site>> {
    let mut sites = Vec::new();
    for &kind in Kind::ALL {
        for name in Pack::BUILT_IN {
            let pack = Pack::built_in(name).filter(|pack| pack.check(kind).is_ok());
            let Some(pack) = pack else { continue };
            let variants = Distortion::ALL
                .into_iter()
                .flat_map(|level| Mode::ALL.map(|mode| (level, mode)));
            sites.extend(variants.map(|(distortion, mode)| {
                let mut key = format!("{KEY_PREFIX}{}.{name}.{}", kind.name(), distortion.name());
                if mode == Mode::Managed {
                    key.push_str(".managed");
                }
                Arc::new(Site {
                    id: SiteId::of(KEY_PREFIX),
                    secrets: vec![Secret::new(&format!("{}{key}", SECRET.expose()))],
                    key,
                    hostnames: vec![Hostname::Any],
                    kind,
                    blanks: kind.spec().default_blanks,
                    symbols: vec![name.into()],
                    packs: vec![Arc::clone(&pack)],
                    distortion,
                    mode,
                    // Whoever tries the demo again wants to see the puzzle again.
                    remember: Duration::ZERO,
                    ..first.clone()
                })
            }));
        }
    }
    sites
}
