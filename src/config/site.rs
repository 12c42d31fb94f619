//! The `[[site]]` blocks.

use std::collections::{BTreeSet, HashMap};
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use super::files::open_pack;
use super::hostnames;
use super::reader::Reader;
use super::secrets::read_secrets;
use crate::policy::site::{DEFAULT_SITEKEY, Hostname, Mode, Site, is_guessable, parse_sitekey};
use crate::puzzle::Kind;
use crate::render::{Distortion, Pack};
use crate::secret::Secret;

/// Made once for each process, so that it survives a reload.
static TRIAL_SECRET: LazyLock<Secret> = LazyLock::new(Secret::random);

/// The packs opened so far, by folder and name, so that sites with the same sheet share one copy of it.
type Packs = HashMap<(PathBuf, String), Result<Arc<Pack>, String>>;

/// The sites, and whether the only one is made up because none is configured. `read_tables`
/// reads the tables within a site's block.
pub fn read_all(
    top: &mut Reader,
    mut read_tables: impl FnMut(&mut Reader, &Site),
) -> (Vec<Arc<Site>>, bool) {
    let tables = top.tables("site");
    let is_configured = |table: &Reader| {
        table.is_in_file()
            || ["secrets", "secret_files", "hostnames"]
                .iter()
                .any(|key| table.has(key))
    };
    let is_trial = !tables.iter().any(is_configured);
    let (mut sites, mut packs) = (Vec::new(), Packs::new());
    // For each key and each secret, the number of the first site that has it.
    let (mut keys, mut secrets) = (HashMap::new(), HashMap::new());
    for (number, mut table) in (1..).zip(tables) {
        let site = read(&mut table, is_trial, &mut packs);
        let first = *keys.entry(site.key.clone()).or_insert(number);
        if first != number && !site.key.is_empty() {
            table.report_problem::<()>(
                "key",
                format!("site {first} has the same key; give each site its own"),
            );
        }
        let first_with = |secret: &Secret| *secrets.entry(secret.clone()).or_insert(number);
        for first in BTreeSet::from_iter(site.secrets.iter().map(first_with)).range(..number) {
            table.report_problem::<()>(
                "secrets",
                format!("site {first} has the same secret; give each site its own"),
            );
        }
        read_tables(&mut table, &site);
        sites.push((table, site));
    }
    let is_sitekey = |text: &str| keys.contains_key(text) || text == DEFAULT_SITEKEY;
    let finish = |(table, mut site): (Reader, Site)| {
        screen_secrets(&table, &mut site.secrets, is_sitekey);
        table.finish();
        Arc::new(site)
    };
    (sites.into_iter().map(finish).collect(), is_trial)
}

/// Refuses a secret that is public, and warns of one that is weak.
fn screen_secrets(table: &Reader, secrets: &mut [Secret], is_sitekey: impl Fn(&str) -> bool) {
    let fix = "`openssl rand -hex 20` makes a good one, for this config and your back end";
    for (number, secret) in (1..).zip(secrets) {
        if is_sitekey(secret.expose()) {
            table.report_refused(
                "secrets",
                format!(
                    "secret {number} is a site key, which is public, so it verifies nothing; {fix}"
                ),
            );
            // Replaced and not removed, since a site with no secret is taken for the test site.
            *secret = Secret::random();
        } else if is_guessable(secret.expose()) {
            table.warner("secrets")(format!("secret {number} is easy to guess; {fix}"));
        }
    }
}

fn read(table: &mut Reader, is_trial: bool, packs: &mut Packs) -> Site {
    let key = if table.has("key") || table.is_in_file() {
        required(
            table,
            "key",
            "`sudoku-captcha new-site HOSTNAME` makes one",
            |table| Vec::from_iter(table.text("key", parse_sitekey)),
        )
        .concat()
    } else {
        table
            .text("key", parse_sitekey)
            .unwrap_or(DEFAULT_SITEKEY.into())
    };
    let (secrets, hostnames) = if is_trial {
        // Neither is set. Reading them still registers their variables, for "did you mean" hints.
        let (mut secrets, mut hostnames) = (read_secrets(table), hostnames::read(table));
        secrets.push(TRIAL_SECRET.clone());
        hostnames
            .extend(["localhost", "127.0.0.1", "[::1]"].map(|name| Hostname::Exact(name.into())));
        (secrets, hostnames)
    } else {
        (
            required(
                table,
                "secrets",
                "set it, secret_files or SUDOKU_CAPTCHA_SECRET; `sudoku-captcha new-site HOSTNAME` makes one",
                read_secrets,
            ),
            required(
                table,
                "hostnames",
                "list the names of the pages that show the widget, there or in SUDOKU_CAPTCHA_HOSTNAMES",
                hostnames::read,
            ),
        )
    };
    let kinds: Vec<_> = Kind::ALL.iter().map(|&kind| (kind.name(), kind)).collect();
    let kind = table.choice("puzzle", &kinds).unwrap_or(Site::DEFAULT_KIND);
    let (symbols, packs) = read_packs(table, kind, packs).into_iter().unzip();
    let levels = Distortion::ALL.map(|level| (level.name(), level));
    let default = Site::new(key, kind);
    Site {
        secrets,
        hostnames,
        symbols,
        packs,
        blanks: read_blanks(table, kind).unwrap_or(default.blanks),
        distortion: table
            .choice("distortion", &levels)
            .unwrap_or(default.distortion),
        work: table
            .choice("work", &[("off", false), ("adaptive", true)])
            .unwrap_or(default.work),
        offers_no_puzzle: table
            .boolean("no_puzzle")
            .unwrap_or(default.offers_no_puzzle),
        mode: table
            .choice("mode", &Mode::ALL.map(|mode| (mode.name(), mode)))
            .unwrap_or(default.mode),
        silent_per_hour: table
            .integer("silent_per_hour", 0..=1_000_000)
            .unwrap_or(default.silent_per_hour),
        remember: table.duration("remember", 0).unwrap_or(default.remember),
        ..default
    }
}

/// Reports an empty result, unless the reading has already said why it is empty.
fn required<T>(
    table: &mut Reader,
    key: &str,
    fix: &str,
    read: impl FnOnce(&mut Reader) -> Vec<T>,
) -> Vec<T> {
    let problems = table.report.problem_count();
    let values = read(table);
    if values.is_empty() && table.report.problem_count() == problems {
        table.report_problem::<()>(key, format!("is missing or empty; {fix}"));
    }
    values
}

fn read_blanks(table: &mut Reader, kind: Kind) -> Option<u8> {
    match kind.spec().blanks.clone() {
        Some(range) => table.integer("blanks", range),
        None => table.text("blanks", |_| {
            Err(format!("{:?} has no blanks; remove this key", kind.name()))
        }),
    }
}

fn read_packs(table: &mut Reader, kind: Kind, packs: &mut Packs) -> Vec<(String, Arc<Pack>)> {
    let folder = table.folder("symbols");
    let mut open = |name: &str| {
        let entry = packs.entry((folder.clone(), name.into()));
        let pack = entry.or_insert_with(|| open_pack(name, &folder)).clone()?;
        pack.check(kind).map_err(|error| error.to_string())?;
        Ok((name.to_owned(), pack))
    };
    let fix = format!(
        "name a sheet's path or one of {}",
        Pack::BUILT_IN.join(", ")
    );
    required(table, "symbols", &fix, |table| {
        table
            .list("symbols", &mut open)
            .unwrap_or_else(|| open(kind.spec().default_pack).into_iter().collect())
    })
}
