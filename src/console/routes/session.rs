//! `GET /console/api/session`: who is signed in, and what the page may offer them.

use axum::extract::State;
use axum::{Extension, Json};
use serde_json::{Value, json};

use super::access::{Access, Routes};
use super::api::Shared;
use super::caller::Caller;
use super::site_edits::{DEFAULT_GRACE_SECONDS, MAX_GRACE_SECONDS, too_many_sites};
use crate::config::{MAX_DURATION_SECONDS, VENDORS};
use crate::policy::site::{GateSettings, Mode, Site};
use crate::puzzle::Kind;
use crate::render::{Distortion, Pack};

pub(super) async fn session(
    State(console): Shared,
    Extension(caller): Extension<Caller>,
    Extension(routes): Extension<Routes>,
) -> Json<Value> {
    let open = routes
        .iter()
        .filter(|(_, access)| caller.is_operator() || *access != Access::Operator);
    let why_not = match caller {
        Caller::Operator => console
            .sites
            .why_transient()
            .await
            .or_else(|| console.sites.fault())
            .or_else(|| too_many_sites(&console.config.get().sites.stored)),
        Caller::Site(_) => None,
    };
    let (author, config) = (caller.author(), console.config.get());
    let own_address = config.startup.console.and_then(|settings| settings.listen);
    Json(json!({
        "token": { "id": author.token_id, "name": author.name },
        "site": caller.own_key(),
        "routes": Vec::from_iter(open.map(|(line, _)| line)),
        "can_make_sites": caller.is_operator() && why_not.is_none(),
        "why_not": why_not,
        // The page's snippets must name the service's address, which may not be the console's.
        "service": {
            "is_here": own_address.is_none(),
            "port": caller.is_operator().then(|| config.startup.listen.port()),
        },
        "fields": {
            "mode": Mode::ALL.map(Mode::name),
            "distortion": Distortion::ALL.map(Distortion::name),
            "vendor": VENDORS.map(|(name, _)| name),
            "puzzle": Vec::from_iter(Kind::ALL.iter().copied().map(puzzle)),
            "remember": { "max": MAX_DURATION_SECONDS },
            "grace_seconds": { "max": MAX_GRACE_SECONDS, "default": DEFAULT_GRACE_SECONDS },
        },
        "defaults": defaults(),
    }))
}

fn puzzle(kind: Kind) -> Value {
    let fits = |name: &&str| Pack::built_in(name).is_some_and(|pack| pack.check(kind).is_ok());
    json!({
        "name": kind.name(),
        "title": kind.spec().title,
        "symbols": Vec::from_iter(Pack::BUILT_IN.into_iter().filter(fits)),
        "default_symbols": kind.spec().default_pack,
    })
}

fn defaults() -> Value {
    let (site, gate) = (
        Site::new(String::new(), Site::DEFAULT_KIND),
        GateSettings::default(),
    );
    json!({
        "mode": site.mode.name(),
        "puzzle": site.kind.name(),
        "distortion": site.distortion.name(),
        "remember": site.remember.as_secs(),
        "vendor": VENDORS[0].0,
        "gate": {
            "paths": ["/"],
            "open": [],
            "requests": gate.requests,
            "lifetime": gate.lifetime.as_secs(),
            "free_per_minute": gate.free_per_minute,
            "no_script_per_hour": gate.no_script_per_hour,
            "open_per_minute": gate.open_per_minute,
            "enforce": gate.enforce,
            "help_url": gate.help_url,
        },
    })
}
