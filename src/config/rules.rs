//! `geoip`, `[lists]`, and the blocks `[[rule]]` and `[[site.rule]]`.

use std::collections::{BTreeMap, HashSet};

use super::files::{open_database, open_list};
use super::limits::{WORK, header_name};
use super::reader::Reader;
use super::unknown::suggestion;
use crate::policy::address::{Asn, Country, GeoIp, Ranges};
use crate::policy::{Conditions, Effect, Pattern, Rule, RuleOrigin, Rules};
use crate::render::Distortion;

const MAX_NAME_CHARS: usize = 64;

/// The files that rules refer to.
pub struct Sources {
    pub geoip: GeoIp,
    pub lists: BTreeMap<String, Ranges>,
    /// A file in `geoip` failed to open. The rules that need it then report no second problem.
    is_database_broken: bool,
}

impl Sources {
    pub fn read(top: &mut Reader) -> Self {
        let (folder, problems) = (top.folder("geoip"), top.report.problem_count());
        let databases = top.list("geoip", |path| open_database(&folder.join(path)));
        let is_database_broken = top.report.problem_count() > problems;
        let folder = top.report.source.folder();
        let lists = top.entries("lists", |_, path| open_list(&folder.join(path)));
        Self {
            geoip: GeoIp(databases.unwrap_or_default()),
            lists: lists
                .into_iter()
                .map(|(name, list)| (name, list.unwrap_or_default()))
                .collect(),
            is_database_broken,
        }
    }

    /// A failed download often leaves an empty file.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let empty = self.lists.iter().filter(|(_, list)| list.is_empty());
        empty.map(|(name, _)| format!("the list {name:?} has no address, so it matches nobody"))
    }

    fn list(&self, name: &str) -> Result<Ranges, String> {
        self.lists.get(name).cloned().ok_or_else(|| {
            let hint = suggestion(name, self.lists.keys().map(String::as_str));
            let hint = hint.unwrap_or("; give it a file there".into());
            format!("{name:?} is not a name in [lists]{hint}")
        })
    }
}

/// A problem for each list that had addresses and now has none, as after a failed download.
pub fn emptied_lists(old: &Rules, new: &Rules) -> Vec<String> {
    let had_addresses = |name| {
        old.lists
            .get(name)
            .is_some_and(|list: &Ranges| !list.is_empty())
    };
    let emptied = new
        .lists
        .iter()
        .filter(|&(name, list)| list.is_empty() && had_addresses(name));
    let problem = "the list has become empty, as after a failed download. If you mean that, restart the service";
    emptied
        .map(|(name, _)| format!("lists.{}: {problem}", name.escape_debug()))
        .collect()
}

/// Makes a rule's keys known, so that a misplaced one gets advice in a config that has no rule.
pub fn register_keys(top: &Reader, sources: &Sources) {
    let mut table = top.child("rule", toml::toml! { then = "flag" });
    table.text("name", parse_name);
    read(&mut table, String::new(), sources);
    table.finish();
}

/// The rules of a site, or of the top level. `shared` are the rules that will follow them.
pub fn read_all(parent: &mut Reader, sources: &Sources, shared: &[Rule]) -> Vec<Rule> {
    let unnamed = if parent.is_in_file() {
        "site-rule"
    } else {
        "rule"
    };
    let mut names = HashSet::new();
    let mut rules = Vec::new();
    for (number, mut table) in (1..).zip(parent.blocks("rule")) {
        let name = table.text("name", parse_name);
        let name = name.unwrap_or_else(|| format!("{unnamed}-{number}"));
        if !names.insert(name.clone()) || shared.iter().any(|rule| rule.name == name) {
            table.report_problem::<()>(
                "name",
                format!("another rule is named {name:?}; give each its own name"),
            );
        }
        rules.push(read(&mut table, name, sources));
        table.finish();
    }
    rules
}

fn read(table: &mut Reader, name: String, sources: &Sources) -> Rule {
    for (key, is_known, what) in [
        ("asn", sources.geoip.has_asn(), "networks (ASN)"),
        ("country", sources.geoip.has_country(), "countries"),
    ] {
        if table.has(key) && !is_known && !sources.is_database_broken {
            table.report_problem::<()>(
                key,
                format!(
                    "needs a MaxMind DB file of {what}; add one to geoip, at the top of the config"
                ),
            );
        }
    }
    if !table.has("then") {
        table.report_problem::<()>(
            "then",
            "is missing; set it to \"silent\", \"puzzle\", \"block\" or \"flag\"",
        );
    }
    let headers = table.entries("header", parse_pattern).into_iter();
    let effects = Effect::IN_CONFIG.map(|effect| (effect.name(), effect));
    let levels = Distortion::ALL.map(|level| (level.name(), level));
    let when = Conditions {
        lists: table.list("list", |name| sources.list(name)),
        ranges: table.words("ranges", Ranges::parse).map(Ranges::from_iter),
        asns: table.words("asn", parse_asn).map(HashSet::from_iter),
        countries: table
            .words("country", parse_country)
            .map(HashSet::from_iter),
        headers: headers.filter_map(|(_, header)| header).collect(),
        ..Conditions::default()
    };
    let effect = table.choice("then", &effects).unwrap_or(Effect::Flag);
    Rule {
        min_work: table.seconds("min_work", WORK),
        distortion: table.choice("distortion", &levels),
        ..Rule::new(name, RuleOrigin::Config, when, effect)
    }
}

/// A name becomes a label in the metrics, so it must need no escaping.
fn parse_name(text: &str) -> Result<String, String> {
    let is_plain = |c: char| !c.is_control() && !matches!(c, '"' | '\\');
    let fits = (1..=MAX_NAME_CHARS).contains(&text.chars().count()) && text.chars().all(is_plain);
    fits.then(|| text.into()).ok_or_else(|| {
        format!("must be 1 to {MAX_NAME_CHARS} characters on one line, with no quote or backslash")
    })
}

fn parse_asn(text: &str) -> Result<Asn, String> {
    Asn::parse(text)
        .ok_or_else(|| format!("{text:?} is not a network's number, such as 64496 or \"AS64496\""))
}

fn parse_country(text: &str) -> Result<Country, String> {
    // No database uses this code, so the rule would never match.
    if text.eq_ignore_ascii_case("uk") {
        return Err("the code of the United Kingdom is \"GB\"".into());
    }
    Country::parse(text)
        .ok_or_else(|| format!("{text:?} is not a two-letter country code, such as \"DE\""))
}

fn parse_pattern(name: &str, pattern: &str) -> Result<(String, Pattern), String> {
    Ok((header_name(name)?, Pattern::new(pattern)?))
}
