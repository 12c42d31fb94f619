//! The table `[site.gate]`.

use std::time::Duration;

use url::Url;

use super::reader::{Reader, update};
use crate::policy::site::{GateSettings, OpenPattern, Paths, Prefix};

const MOST: u32 = 1_000_000;
/// A cookie must outlive its pass, and browsers keep none for much more than a year.
const MAX_LIFETIME_SECONDS: u32 = 365 * 86_400;

/// `None` if the site has no such table.
pub fn read(site: &mut Reader) -> Option<GateSettings> {
    let is_gated = site.has_table("gate");
    let mut table = site.table("gate");
    let mut gate = GateSettings::default();
    update(&mut gate.paths, read_paths(&mut table));
    update(&mut gate.requests, table.integer("requests", 1..=MOST));
    let lifetime = table.whole_seconds("lifetime", 1..=MAX_LIFETIME_SECONDS);
    update(
        &mut gate.lifetime,
        lifetime.map(|seconds| Duration::from_secs(seconds.into())),
    );
    for (setting, key, range) in [
        (&mut gate.free_per_minute, "free_per_minute", 0..=MOST),
        (&mut gate.no_script_per_hour, "no_script_per_hour", 0..=MOST),
        // The store counts in milliseconds.
        (&mut gate.open_per_minute, "open_per_minute", 1..=60_000),
    ] {
        update(setting, table.integer(key, range));
    }
    update(&mut gate.enforce, table.boolean("enforce"));
    gate.help_url = table.text("help_url", parse_help_url);
    table.finish();
    is_gated.then_some(gate)
}

fn read_paths(table: &mut Reader) -> Option<Paths> {
    let problems = table.report.problem_count();
    let gated = table.list("paths", |text| Prefix::parse(one_entry(text)?));
    if gated.as_ref().is_some_and(Vec::is_empty) && table.report.problem_count() == problems {
        let problem = "is empty, so nothing would be gated; remove the key to gate everything";
        table.report_problem::<()>("paths", problem);
    }
    let open = table.list("open", |text| OpenPattern::parse(one_entry(text)?));
    if gated.is_none() && open.is_none() {
        return None;
    }
    let gated = gated.unwrap_or_else(|| vec![Prefix::default()]);
    Paths::new(gated, &open.unwrap_or_default())
        .map_or_else(|problem| table.report_problem("open", problem), Some)
}

/// Read as one path, `"/login, /admin"` would gate neither.
fn one_entry(text: &str) -> Result<&str, String> {
    let mut later_words = text.split([',', ' ', '\t', '\n']).skip(1);
    match later_words.any(|word| word.starts_with(['/', '*', '@'])) {
        true => Err(format!(
            "{text:?} looks like several entries; put each in its own quotes, as in [\"/a\", \"/b\"]"
        )),
        false => Ok(text),
    }
}

/// The address becomes a link, so it must not be a script.
fn parse_help_url(text: &str) -> Result<String, String> {
    let is_absolute =
        Url::parse(text).is_ok_and(|url| ["http", "https", "mailto"].contains(&url.scheme()));
    match (is_absolute || text.starts_with('/')) && !text.contains(char::is_control) {
        true => Ok(text.into()),
        false => Err(format!(
            "{text:?} is no address for a link; write it as \"https://example.com/help\", \"/help\" or \"mailto:help@example.com\""
        )),
    }
}
