//! Says what was probably meant by a key or a variable that nothing reads.

use std::collections::{BTreeMap, BTreeSet};
use std::iter;
use std::sync::LazyLock;

use super::source::{CONFIG_VARIABLE, PREFIX};
use crate::policy::Pattern;

#[derive(Default)]
pub struct Layout {
    /// The keys of each table, by its heading, such as `site.rule`. The top level's is empty.
    pub keys: BTreeMap<String, Vec<&'static str>>,
    pub variables: BTreeSet<String>,
}

impl Layout {
    /// The problem with a key that its table does not have.
    pub fn explain(&self, heading: &str, key: &str) -> String {
        if let Some(advice) = self.misplaced(heading, key) {
            return advice;
        }
        let here = self.keys.get(heading).map_or(&[][..], Vec::as_slice);
        let elsewhere = || {
            let meant = closest(key, self.keys.values().flatten().copied())?;
            let advice = self.misplaced(heading, meant)?;
            Some(format!("; did you mean {meant}? That {advice}"))
        };
        let hint = suggestion(key, here.iter().copied()).or_else(elsewhere);
        let list = || format!("; remove it. The keys here are {}", here.join(", "));
        format!("unknown key{}", hint.unwrap_or_else(list))
    }

    /// Advice for a key that belongs to an enclosing table. The key must move up, since TOML cannot return
    /// to a table after a later heading.
    pub fn above(&self, heading: &str, key: &str) -> Option<String> {
        let parents = heading.rmatch_indices('.').map(|(dot, _)| &heading[..dot]);
        let parent = parents.chain([""]).find(|parent| self.has(parent, key))?;
        let (home, here) = (brackets(parent), brackets(heading));
        Some(match parent {
            "" => format!(
                "is a top-level key, but stands below {here}; move it to the top of the file, above every heading"
            ),
            _ => format!("is a key of {home}; move it up, above {here}"),
        })
    }

    /// Advice for a key that belongs to any other table.
    fn misplaced(&self, heading: &str, key: &str) -> Option<String> {
        // A key that both a site and a rule have is more often meant for the site.
        let mut homes = iter::once("site").chain(self.keys.keys().map(String::as_str));
        let home = homes.find(|home| self.has(home, key))?;
        Some(self.above(heading, key).unwrap_or_else(|| match home {
            "limits" | "rule" if heading.starts_with("site") => format!(
                "belongs under {} for this site alone, or under {} for every site",
                brackets(&format!("site.{home}")),
                brackets(home)
            ),
            _ => format!("belongs under {}; move it there", brackets(home)),
        }))
    }

    fn has(&self, heading: &str, key: &str) -> bool {
        self.keys
            .get(heading)
            .is_some_and(|keys| keys.contains(&key))
    }

    /// A warning for each variable that nothing reads, unless Kubernetes made it.
    pub fn unknown_variables(&self, variables: &BTreeMap<String, String>) -> Vec<String> {
        let is_known = |name: &str| name == CONFIG_VARIABLE || self.variables.contains(name);
        let unknown = variables.iter().filter(|(name, value)| {
            name.starts_with(PREFIX) && !is_known(name) && !is_service_link(name, value)
        });
        unknown
            .map(|(name, _)| self.explain_variable(name))
            .collect()
    }

    fn explain_variable(&self, name: &str) -> String {
        let typed = name.strip_prefix(PREFIX).unwrap_or(name);
        let known = self
            .variables
            .iter()
            .map(String::as_str)
            .chain([CONFIG_VARIABLE]);
        let mut names = known.filter_map(|name| name.strip_prefix(PREFIX));
        let lacks_table = |name: &&str| name.split_once('_').is_some_and(|(_, key)| key == typed);
        let meant = match typed {
            "PORT" | "HOST" => Some("LISTEN"),
            "REDIS_URL" | "REDIS_HOST" | "REDIS_PORT" => Some("STORE"),
            _ => closest(typed, names.clone()).or_else(|| names.find(lacks_table)),
        };
        let hint = meant.map(|meant| format!("; did you mean {PREFIX}{meant}?"));
        let (name, hint) = (name.escape_debug(), hint.unwrap_or_default());
        format!("the variable {name} is unknown and has no effect{hint}")
    }
}

fn brackets(heading: &str) -> String {
    match heading {
        "site" | "rule" | "site.rule" => format!("[[{heading}]]"),
        _ => format!("[{heading}]"),
    }
}

/// Kubernetes gives a pod variables for every Service, and those of `sudoku-captcha` or
/// `sudoku-captcha-redis` have our prefix.
fn is_service_link(name: &str, value: &str) -> bool {
    static LINK: LazyLock<Pattern> = LazyLock::new(|| {
        let pattern = r"^\w+_(SERVICE_(HOST|PORT\w*)=|PORT=(tcp|udp|sctp)://|PORT_\d+_(TCP|UDP|SCTP)(_PROTO|_PORT|_ADDR)?=)";
        Pattern::new(pattern).expect("the pattern is valid")
    });
    LINK.is_match(&format!("{name}={value}"))
}

pub fn suggestion<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> Option<String> {
    closest(typed, known).map(|meant| format!("; did you mean {meant}?"))
}

/// Two edits turn one short word into another, such as `deny` into `demo`, so a short word may differ
/// by only one. A long one may differ by three, which `trusted_proxy` needs.
fn closest<'a>(typed: &str, known: impl Iterator<Item = &'a str>) -> Option<&'a str> {
    let typed = typed.to_lowercase();
    let distance = |name: &str| strsim::damerau_levenshtein(&typed, &name.to_lowercase());
    let (edits, closest) = known.map(|name| (distance(name), name)).min()?;
    let most = match typed.len() {
        ..6 => 1,
        6..12 => 2,
        _ => 3,
    };
    (edits <= most).then_some(closest)
}
