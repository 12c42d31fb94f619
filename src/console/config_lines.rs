//! The lines of config that would make one of the console's rules permanent.

use crate::config::Config;
use crate::policy::address::Target;
use crate::policy::site::Site;
use crate::policy::{Effect, RuleRecord, Work};

pub fn of(config: &Config, rule: &RuleRecord) -> String {
    let site = rule.site.and_then(|site| config.sites.by_id(site));
    match rule.target() {
        Some(target) => block(config, site, target),
        None => under_attack(config, site),
    }
}

fn block(config: &Config, site: Option<&Site>, target: Target) -> String {
    let mut lines = Vec::new();
    if let Some(Site { key, .. }) = site {
        lines.push(format!(
            "# Below the keys of the [[site]] {key}, as its first rule:\n[[site.rule]]"
        ));
    } else {
        let mut of_sites = config.rules.by_site.values().flatten();
        if of_sites.any(|rule| matches!(rule.effect, Effect::Silent | Effect::Puzzle)) {
            lines.push("# A site's own rules come first, so also make it the first [[site.rule]] of each that has any.".into());
        }
        lines.push(
            "# As the first [[rule]], or at the end of a config that has none:\n[[rule]]".into(),
        );
    }
    let key = match target {
        Target::Range(_) => "ranges",
        Target::Asn(_) => "asn",
        Target::Country(_) => "country",
    };
    lines.push(format!(
        "name = \"block {target}\"\n{key} = \"{target}\"\nthen = \"block\""
    ));
    lines.join("\n")
}

fn under_attack(config: &Config, site: Option<&Site>) -> String {
    let limits = config.limits_of(site.unwrap_or(&config.sites.configured[0]));
    let work = (limits.base_work + limits.surge_work).min(Work::MAX_SECONDS);
    let place = site.map_or("each [[site]]".into(), |site| {
        format!("the [[site]] {}", site.key)
    });
    let mut lines = vec![
        format!("# In {place}, in place of these keys if it has them:"),
        "mode = \"puzzle\"\nremember = 0\nwork = \"adaptive\"\n".into(),
        "# Leave out the heading if the site has it already:".into(),
        format!("[site.limits]\nbase_work = {work}"),
    ];
    let all = config.sites.configured.iter();
    let affected = all.filter(|each| site.is_none_or(|site| site.id == each.id));
    let mut rules = affected.flat_map(|site| config.rules.of_site(site.id));
    if rules.any(|rule| rule.effect == Effect::Silent) {
        lines.push("\n# Also remove the rules that have then = \"silent\".".into());
    }
    lines.join("\n")
}
