//! The `[[site]]` blocks.

use std::collections::{BTreeSet, HashMap};
use std::mem;
use std::path::PathBuf;
use std::sync::{Arc, LazyLock};

use super::email_domains::DomainFiles;
use super::files::open_pack;
use super::reader::{Reader, update};
use super::secrets::read_secrets;
use super::{gate, hostnames};
use crate::policy::site::{
    DEFAULT_SITEKEY, Hostname, LOCAL_NAMES, Mode, SECRET_ADVICE, Site, is_guessable, parse_sitekey,
};
use crate::puzzle::Kind;
use crate::render::{Distortion, Pack};
use crate::secret::Secret;

const KEY_FIX: &str = "`sudoku-captcha new-site HOSTNAME` makes one";
const SECRETS_FIX: &str =
    "set it, secret_files or SUDOKU_CAPTCHA_SECRET; `sudoku-captcha new-site HOSTNAME` makes one";
pub const HOSTNAMES_FIX: &str = "list the names of the pages that show the widget";

/// Made once for each process, so that it survives a reload.
static TRIAL_SECRET: LazyLock<Secret> = LazyLock::new(Secret::random);

type Opened = Result<Arc<Pack>, String>;
/// The packs opened so far, by folder and name, so that sites with the same sheet share one copy of it.
type Packs = HashMap<(PathBuf, String), Opened>;

/// The sites, and whether the only one is made up because none is configured. `read_tables`
/// reads the tables within a site's block.
pub fn read_all(
    top: &mut Reader,
    mut domain_files: DomainFiles,
    mut read_tables: impl FnMut(&mut Reader, &Site),
) -> (Vec<Arc<Site>>, bool) {
    let mut tables = top.tables("site");
    let is_set = ["secrets", "secret_files", "hostnames"].map(|key| tables[0].has(key));
    let has_site = tables[0].is_in_file() || is_set.contains(&true);
    let is_lasting = is_meant_to_last(top);
    let is_trial = !has_site && !is_lasting;
    if !has_site && is_lasting && !tables[0].has("key") {
        tables.clear();
    }
    let (mut sites, mut packs) = (Vec::new(), Packs::new());
    // For each key and each secret, the number of the first site that has it.
    let (mut keys, mut secrets) = (HashMap::new(), HashMap::new());
    for (number, mut table) in (1..).zip(tables) {
        let mut site = read(&mut table, is_trial, &mut packs);
        site.deny_email_domains = domain_files.read(&mut table);
        let same =
            |first, what| format!("site {first} has the same {what}; give each site its own");
        let first = *keys.entry(site.key.clone()).or_insert(number);
        if first != number && !site.key.is_empty() {
            table.report_problem::<()>("key", same(first, "key"));
        }
        let first_with = |secret: &Secret| *secrets.entry(secret.clone()).or_insert(number);
        for &first in BTreeSet::from_iter(site.secrets.iter().map(first_with)).range(..number) {
            table.report_problem::<()>("secrets", same(first, "secret"));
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

/// Such a config is no trial even with no site. A console token in a variable does not count, since that
/// is how a trial gets a token of one's own.
fn is_meant_to_last(top: &Reader) -> bool {
    ["console_token", "console_token_file"]
        .iter()
        .any(|key| top.file_has(key))
        || ["service_key", "service_key_file"]
            .iter()
            .any(|key| top.has(key))
        || top.has_other_than("store", "memory")
}

/// Refuses a secret that is public, and warns of one that is weak.
fn screen_secrets(table: &Reader, secrets: &mut [Secret], is_sitekey: impl Fn(&str) -> bool) {
    for (number, secret) in (1..).zip(secrets) {
        let problem = |flaw| format!("secret {number} is {flaw}; {SECRET_ADVICE}");
        if is_sitekey(secret.expose()) {
            let flaw = "a site key, which is public, so it verifies nothing";
            table.report_refused("secrets", problem(flaw));
            // Replaced and not removed, since a site with no secret is taken for the test site.
            *secret = Secret::random();
        } else if is_guessable(secret.expose()) {
            table.warner("secrets")(problem("easy to guess"));
        }
    }
}

fn read(table: &mut Reader, is_trial: bool, packs: &mut Packs) -> Site {
    let key = required(table, "key", KEY_FIX, |table| {
        let default = (!table.is_in_file()).then(|| DEFAULT_SITEKEY.into());
        Vec::from_iter(table.text("key", parse_sitekey).or(default))
    });
    let (secrets, hostnames) = if is_trial {
        let hostnames = LOCAL_NAMES.map(|name| Hostname::Exact(name.into()));
        (vec![TRIAL_SECRET.clone()], hostnames.into())
    } else {
        let fix = format!("{HOSTNAMES_FIX}, there or in SUDOKU_CAPTCHA_HOSTNAMES");
        (
            required(table, "secrets", SECRETS_FIX, read_secrets),
            required(table, "hostnames", &fix, hostnames::read),
        )
    };
    let folder = table.folder("symbols");
    let open = |name: &str| {
        let entry = packs.entry((folder.clone(), name.into()));
        entry.or_insert_with(|| open_pack(name, &folder)).clone()
    };
    Site {
        secrets,
        hostnames,
        ..read_settings(table, key.concat(), open)
    }
}

/// All but a site's secrets, hostnames and lists. `open` gives the pack of an entry of `symbols`.
pub fn read_settings(table: &mut Reader, key: String, open: impl FnMut(&str) -> Opened) -> Site {
    let kinds = Vec::from_iter(Kind::ALL.iter().map(|&kind| (kind.name(), kind)));
    let kind = table.choice("puzzle", &kinds).unwrap_or(Site::DEFAULT_KIND);
    let mut site = Site::new(key, kind);
    (site.symbols, site.packs) = read_packs(table, kind, open).into_iter().unzip();
    let levels = Distortion::ALL.map(|level| (level.name(), level));
    let modes = Mode::ALL.map(|mode| (mode.name(), mode));
    let works = [("off", false), ("adaptive", true)];
    update(&mut site.blanks, read_blanks(table, kind));
    update(&mut site.distortion, table.choice("distortion", &levels));
    update(&mut site.work, table.choice("work", &works));
    update(&mut site.offers_no_puzzle, table.boolean("no_puzzle"));
    update(&mut site.mode, table.choice("mode", &modes));
    update(
        &mut site.silent_per_hour,
        table.integer("silent_per_hour", 0..=1_000_000),
    );
    update(&mut site.remember, table.duration("remember", 0));
    site.name = table.text("name", parse_name);
    site.gate = gate::read(table);
    if site.gate.is_some() && !mem::take(&mut site.remember).is_zero() {
        let warning = "has no effect on a site with a gate, where each receipt would be one more pass; remove it";
        table.warner("remember")(warning.into());
    }
    site
}

pub fn parse_name(text: &str) -> Result<String, String> {
    match (1..=100).contains(&text.chars().count()) && !text.contains(char::is_control) {
        true => Ok(text.into()),
        false => Err("must be 1 to 100 characters on one line".into()),
    }
}

/// Reports an empty result, unless the reading has already said why it is empty.
pub fn required<T>(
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

fn read_packs(
    table: &mut Reader,
    kind: Kind,
    mut open: impl FnMut(&str) -> Opened,
) -> Vec<(String, Arc<Pack>)> {
    let mut open = |name: &str| {
        let pack = open(name)?;
        pack.check(kind).map_err(|error| error.to_string())?;
        Ok((name.to_owned(), pack))
    };
    let built_in = Pack::BUILT_IN.join(", ");
    let fix = format!("name a sheet's path or one of {built_in}");
    required(table, "symbols", &fix, |table| {
        let named = table.list("symbols", &mut open);
        named.unwrap_or_else(|| Vec::from_iter(open(kind.spec().default_pack)))
    })
}
