//! The `[[site]]` blocks.

use std::sync::{Arc, LazyLock};

use super::keys::parse_sitekey;
use super::reader::Reader;
use super::source::read_text;
use super::{Hostname, Secret};
use crate::digest::SiteId;
use crate::puzzle::Kind;
use crate::render::{Distortion, Pack};

/// The key of a site that is made from variables, or made up, and names none.
const DEFAULT_KEY: &str = "5d0c0ca9-7c4a-4000-8000-000000000288";

/// One for the life of the process, so that it survives a reload.
static TRIAL_SECRET: LazyLock<Secret> = LazyLock::new(Secret::random);

#[derive(Clone)]
pub struct Site {
    pub key: String,
    pub id: SiteId,
    /// What limits and `max_live` are counted under: `id`, but the demo's variants share one.
    pub allowance: SiteId,
    pub secrets: Vec<Secret>,
    pub hostnames: Vec<Hostname>,
    pub kind: Kind,
    pub blanks: u8,
    /// The names or paths of `packs`, as configured.
    pub symbols: Vec<String>,
    pub packs: Vec<Arc<Pack>>,
    pub distortion: Distortion,
    pub work: bool,
    pub no_puzzle: bool,
}

impl Site {
    pub fn allows(&self, hostname: &str) -> bool {
        self.hostnames
            .iter()
            .any(|allowed| allowed.matches(hostname))
    }
}

/// The sites, and whether the only one is made up because none is configured.
pub fn read_all(top: &mut Reader) -> (Vec<Arc<Site>>, bool) {
    let tables = top.tables("site");
    let is_configured = |table: &Reader| {
        table.is_in_file()
            || ["secrets", "secret_files", "hostnames"]
                .iter()
                .any(|key| table.has(key))
    };
    let is_trial = !tables.iter().any(is_configured);
    let mut sites: Vec<Arc<Site>> = Vec::new();
    for mut table in tables {
        let site = read(&mut table, is_trial);
        for (number, earlier) in (1..).zip(&sites) {
            if earlier.key == site.key && !site.key.is_empty() {
                table.refuse::<()>(
                    "key",
                    format!("site {number} has the same key; give each site its own"),
                );
            }
            if site
                .secrets
                .iter()
                .any(|secret| earlier.secrets.contains(secret))
            {
                table.refuse::<()>(
                    "secrets",
                    format!("site {number} has the same secret; give each site its own"),
                );
            }
        }
        table.finish();
        sites.push(Arc::new(site));
    }
    (sites, is_trial)
}

fn read(table: &mut Reader, is_trial: bool) -> Site {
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
            .unwrap_or(DEFAULT_KEY.into())
    };
    let read_hostnames =
        |table: &mut Reader| table.list("hostnames", Hostname::parse).unwrap_or_default();
    let (secrets, hostnames) = if is_trial {
        // Both are empty, but reading them makes their variables known, for a hint at a typing error.
        let (mut secrets, mut hostnames) = (read_secrets(table), read_hostnames(table));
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
                read_hostnames,
            ),
        )
    };
    let kind = table
        .choice("puzzle", &Kind::ALL.map(|kind| (kind.name(), kind)))
        .unwrap_or(Kind::Sudoku);
    let (symbols, packs) = read_packs(table, kind).into_iter().unzip();
    Site {
        id: SiteId::of(&key),
        allowance: SiteId::of(&key),
        key,
        secrets,
        hostnames,
        kind,
        blanks: read_blanks(table, kind).unwrap_or(kind.default_blanks()),
        symbols,
        packs,
        distortion: table
            .choice(
                "distortion",
                &Distortion::ALL.map(|level| (level.name(), level)),
            )
            .unwrap_or(Distortion::Normal),
        work: table
            .choice("work", &[("off", false), ("adaptive", true)])
            .unwrap_or(true),
        no_puzzle: table.flag("no_puzzle").unwrap_or(true),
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
        table.refuse::<()>(key, format!("is missing or empty; {fix}"));
    }
    values
}

fn read_secrets(table: &mut Reader) -> Vec<Secret> {
    // A secret from the environment replaces all of the file's, whichever key gave them.
    if table.has_variable("secrets") || table.has_variable("secret_files") {
        table.overrule("secrets");
        table.overrule("secret_files");
    }
    let folder = table.folder("secret_files");
    let from_file = |path: &str| {
        Secret::strong(read_text(&folder.join(path))?.trim())
            .map_err(|problem| format!("{path}: {problem}"))
    };
    let mut secrets = table.list("secrets", Secret::strong).unwrap_or_default();
    secrets.extend(table.list("secret_files", from_file).unwrap_or_default());
    secrets
}

fn read_blanks(table: &mut Reader, kind: Kind) -> Option<u8> {
    match kind.blanks() {
        Some(range) => table
            .whole("blanks", (*range.start()).into()..=(*range.end()).into())
            .map(|blanks| blanks as u8),
        None => table.text("blanks", |_| {
            Err(format!("{:?} has no blanks; remove this key", kind.name()))
        }),
    }
}

fn read_packs(table: &mut Reader, kind: Kind) -> Vec<(String, Arc<Pack>)> {
    let folder = table.folder("symbols");
    let open = |name: &str| {
        let pack = Pack::open(name, &folder).and_then(|pack| pack.check(kind).map(|()| pack));
        pack.map(|pack| (name.to_owned(), pack))
            .map_err(|error| error.to_string())
    };
    let default = if kind == Kind::Match {
        "icons"
    } else {
        "digits"
    };
    let fix = format!(
        "name a sheet's path or one of {}",
        Pack::BUILT_IN.join(", ")
    );
    required(table, "symbols", &fix, |table| {
        table
            .list("symbols", open)
            .unwrap_or_else(|| open(default).into_iter().collect())
    })
}
