//! Reads the settings of a site from the console, as if they were a `[[site]]` block.

use std::slice;
use std::sync::Arc;

use serde_json::Value;

use super::reader::Reader;
use super::report::{Problems, Report};
use super::source::Source;
use super::unknown::{Layout, suggestion};
use super::{hostnames, site, warnings};
use crate::policy::site::{Fields, Site, SiteRecord, Vendor};
use crate::render::Pack;

/// None of these names a file, or raises what a site may cost the others.
const FIELDS: [&str; 9] = [
    "name",
    "hostnames",
    "mode",
    "remember",
    "puzzle",
    "symbols",
    "distortion",
    "gate",
    "vendor",
];
/// Of one site's settings as JSON. Every replica reads all sites' after each change.
const MAX_BYTES: usize = 4096;
/// Of the patterns in `gate.open`, each from its first `*` on. A check may compare every byte of a path with
/// every one of these.
const MAX_WILDCARD_BYTES: usize = 256;

/// Turnstile's clients take keys of any shape.
pub const VENDORS: [(&str, Vendor); 3] = [
    ("recaptcha", Vendor::Recaptcha),
    ("hcaptcha", Vendor::Hcaptcha),
    ("turnstile", Vendor::Recaptcha),
];

pub struct CheckedSite {
    /// The site has no secret yet.
    pub site: Site,
    pub vendor: Vendor,
    pub warnings: Vec<String>,
}

impl CheckedSite {
    pub fn read(key: &str, fields: &Fields) -> Result<Self, Problems> {
        let (source, layout) = (Source::default(), layout());
        let report = Report::new(&source, &layout);
        let mut table = Reader::of_site(to_table(fields, &report), &report);
        let hostnames = site::required(
            &mut table,
            "hostnames",
            site::HOSTNAMES_FIX,
            hostnames::read,
        );
        if !fields.0.contains_key("name") {
            table.report_problem::<()>("name", "is missing; give the site a name");
        }
        let site = Site {
            hostnames,
            ..site::read_settings(&mut table, key.into(), open_built_in)
        };
        let vendor = table.choice("vendor", &VENDORS).unwrap_or_default();
        table.finish();
        let mut warnings = report.finish()?.warnings;
        warnings.extend(warnings::of_hostnames(&site));
        Ok(Self {
            site,
            vendor,
            warnings,
        })
    }

    pub fn of_record(record: &SiteRecord) -> Result<Site, Problems> {
        Ok(Site {
            record: Some(Arc::new(record.clone())),
            ..Self::read(&record.key, &record.settings)?.site
        })
    }
}

fn open_built_in(name: &str) -> Result<Arc<Pack>, String> {
    let packs = Pack::BUILT_IN.join(", ");
    Pack::built_in(name).ok_or_else(|| {
        format!("{name:?} is not a built-in pack ({packs}); only the config file can name a sheet")
    })
}

/// The keys of `gate`, for advice on a misspelt one.
fn layout() -> Layout {
    let (source, nothing) = (Source::default(), Layout::default());
    let report = Report::new(&source, &nothing);
    super::gate::read(&mut Reader::of_site(toml::Table::new(), &report));
    report.found.into_inner().layout
}

/// Reports and leaves out what the reader must not see.
fn to_table(fields: &Fields, report: &Report) -> toml::Table {
    let mut table = toml::Table::new();
    if fields.to_json().len() > MAX_BYTES {
        let problem = format!("take more than {MAX_BYTES} bytes; join hostnames or paths with a *");
        report.add("settings", problem);
    }
    if wildcard_bytes(fields) > MAX_WILDCARD_BYTES {
        let problem = format!(
            "its patterns have more than {MAX_WILDCARD_BYTES} bytes from their first * on; shorten them, or put the site in the config file"
        );
        report.add("gate.open", problem);
    }
    for (name, value) in &fields.0 {
        match (
            FIELDS.contains(&name.as_str()),
            value,
            toml::Value::try_from(value),
        ) {
            (false, ..) => {
                let list = || format!("; the fields are {}", FIELDS.join(", "));
                let hint = suggestion(name, FIELDS.into_iter()).unwrap_or_else(list);
                report.add(
                    name.escape_debug(),
                    format!("cannot be set in the console{hint}"),
                );
            }
            (_, Value::Bool(false), _) if name == "gate" => {}
            (_, Value::Bool(true), _) if name == "gate" => {
                table.insert(name.clone(), toml::Table::new().into());
            }
            (_, _, Ok(value)) if name != "gate" || value.is_table() => {
                table.insert(name.clone(), value);
            }
            (_, _, Ok(_)) => report.add(name, "must be an object, true or false"),
            (_, _, Err(_)) => report.add(name, "must not hold a null or so large a number"),
        }
    }
    table
}

fn wildcard_bytes(fields: &Fields) -> usize {
    let patterns = match fields.0.get("gate").map(|gate| &gate["open"]) {
        Some(Value::Array(patterns)) => patterns,
        Some(pattern) => slice::from_ref(pattern),
        None => &[],
    };
    let texts = patterns.iter().filter_map(Value::as_str);
    texts
        .filter_map(|text| Some(text.len() - text.find('*')?))
        .sum()
}
