//! The demo's variants. Each is a site of its own, because no request may choose its puzzle.

use std::sync::{Arc, LazyLock};
use std::time::Duration;

use super::gate::GateSettings;
use super::hostname::Hostname;
use super::settings::{DEMO_KEY_PREFIX, Mode, Site};
use crate::puzzle::Kind;
use crate::render::{Distortion, Pack};
use crate::secret::Secret;
use crate::site_id::SiteId;

pub const DEMO_GATE_KEY: &str = "demo.gate";

/// Made once for each process, so that a sign-up under way survives a reload.
static SECRET: LazyLock<Secret> = LazyLock::new(Secret::random);

/// The variants copy their other settings from `first`, and allow any hostname, since the service does
/// not know its own.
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
                let suffix = match mode {
                    Mode::Puzzle => "",
                    Mode::Managed => ".managed",
                };
                let key = format!("{DEMO_KEY_PREFIX}{kind}.{name}.{distortion}{suffix}");
                Arc::new(Site {
                    id: SiteId::of(DEMO_KEY_PREFIX),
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
                    name: None,
                    gate: None,
                    ..first.clone()
                })
            }));
        }
    }
    sites.extend(gated(&sites));
    sites
}

/// The default puzzle, managed, with a pass so small that a visitor sees it run out.
fn gated(variants: &[Arc<Site>]) -> Option<Arc<Site>> {
    let default = (Site::DEFAULT_KIND, Site::DEFAULT_DISTORTION, Mode::Managed);
    let variant = variants.iter().find(|site| {
        (site.kind, site.distortion, site.mode) == default
            && site.symbols == [site.kind.spec().default_pack]
    })?;
    Some(Arc::new(Site {
        key: DEMO_GATE_KEY.into(),
        secrets: vec![Secret::new(&format!("{}{DEMO_GATE_KEY}", SECRET.expose()))],
        name: Some("A gated site".into()),
        gate: Some(GateSettings {
            requests: 3,
            ..GateSettings::default()
        }),
        ..Site::clone(variant)
    }))
}
