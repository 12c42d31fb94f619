//! Warnings about a config that is valid, but probably unsafe or not what was meant.

use std::collections::BTreeSet;

use crate::policy::Rules;
use crate::policy::address::Proxies;
use crate::policy::site::{OPAQUE, Site, Sites};

pub const TEST_KEYS_WARNING: &str = "TEST KEYS ARE ON: a back end that uses a test secret lets everybody in. Never set test_keys in production";

pub fn of_gates(sites: &Sites, proxies: &Proxies) -> Option<String> {
    let gated = sites.all().find(|site| site.gate.is_some())?;
    proxies.trusted.is_empty().then(|| format!(
        "site {} has a gate, which stays shut until trusted_proxies names the proxy that asks it",
        gated.key
    ))
}

pub fn of_sites(sites: &Sites, rules: &Rules) -> Vec<String> {
    let mut warnings = Vec::new();
    if sites.test.is_some() {
        warnings.push(TEST_KEYS_WARNING.into());
    }
    warnings.extend(sites.all().filter_map(of_hostnames));
    for site in &sites.configured {
        if let Some((first, stricter)) = rules.loophole(site.id) {
            warnings.push(format!(
                "site {}: a bot can avoid the rule {:?} by sending the header that {:?} looks for; put the stricter rule first",
                site.key, stricter.name, first.name
            ));
        }
    }
    // Sites may share a sheet, whose warnings are still given only once.
    let packs = sites.configured.iter().flat_map(|site| &site.packs);
    warnings.extend(BTreeSet::from_iter(packs.flat_map(|pack| pack.warnings())));
    warnings
}

pub fn of_hostnames(site: &Site) -> Option<String> {
    site.allows(OPAQUE).then(|| format!(
        "site {} has \"{OPAQUE}\" among its hostnames, so any page can use its key from a sandboxed frame",
        site.key
    ))
}
