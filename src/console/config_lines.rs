//! The lines of config that would make one of the console's rules permanent.

use ipnet::IpNet;

use crate::config::Config;
use crate::policy::address::Target;
use crate::policy::site::Site;
use crate::policy::{Action, Domain, Effect, EmailTarget, RuleRecord, Work};

/// `None` for a mailbox or a site from the console, which no config can name.
pub fn of(config: &Config, rule: &RuleRecord) -> Option<String> {
    let site = rule.site.and_then(|site| config.sites.by_id(site));
    if site.is_some_and(|site| site.record.is_some()) {
        return None;
    }
    Some(match &rule.action {
        Action::Block(target) => block(config, site, *target),
        Action::BlockEmail(EmailTarget::Mailbox(_)) => return None,
        Action::BlockEmail(EmailTarget::Domain(domain)) => domain_block(site, domain),
        Action::Allow { network, .. } => allowance(site, *network),
        Action::UnderAttack => under_attack(config, site),
    })
}

fn place(site: Option<&Site>) -> String {
    site.map_or("each [[site]]".into(), |site| {
        format!("the [[site]] {}", site.key)
    })
}

fn domain_block(site: Option<&Site>, domain: &Domain) -> String {
    format!(
        "# Add the line {domain} to a file of domains, and name that file in {}:\ndeny_email_domains = [\"denied-domains.txt\"]",
        place(site)
    )
}

fn allowance(site: Option<&Site>, network: IpNet) -> String {
    let (place, table) = match site {
        Some(site) => (
            format!("Below the keys of the [[site]] {}", site.key),
            "site.limits",
        ),
        None => ("At the end of the config".into(), "limits"),
    };
    [
        "# Unlike the allowance, this lifts the limits there altogether.",
        "# Keep any ranges that allow has now.",
        &format!("# {place}, or under this heading if it is there already:"),
        &format!("[{table}]\nallow = [\"{network}\"]"),
    ]
    .join("\n")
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
    let limits = site
        .or(config.sites.requested(""))
        .map_or(&config.limits, |site| config.limits_of(site));
    let work = (limits.base_work + limits.surge_work).min(Work::MAX_SECONDS);
    let place = place(site);
    let mut lines = vec![
        format!("# In {place}, in place of these keys if it has them:"),
        "mode = \"puzzle\"\nremember = 0\nwork = \"adaptive\"\n".into(),
        "# Leave out the heading if the site has it already:".into(),
        format!("[site.limits]\nbase_work = {work}"),
    ];
    let all = config.sites.all();
    let affected = all.filter(|each| site.is_none_or(|site| site.id == each.id));
    let mut rules = affected.flat_map(|site| config.rules.of_site(site.id));
    if rules.any(|rule| rule.effect == Effect::Silent) {
        lines.push("\n# Also remove the rules that have then = \"silent\".".into());
    }
    lines.join("\n")
}
