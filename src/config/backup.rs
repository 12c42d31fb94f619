//! The file that `export` writes and `import` reads.

use std::collections::HashSet;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::console_site::CheckedSite;
use super::site::parse_name;
use crate::clock::Millis;
use crate::policy::site::{
    MAX_SECRETS, MAX_SITES, SiteRecord, SiteSet, TokenRecord, parse_sitekey,
};

const FORMAT: &str = "sudoku-captcha-sites";
const VERSION: u64 = 1;

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Backup {
    format: String,
    version: u64,
    pub sites: Vec<SiteRecord>,
    pub tokens: Vec<TokenRecord>,
}

/// What an import did.
#[derive(Default)]
pub struct Imported {
    /// Their keys.
    pub sites: Vec<String>,
    pub tokens: usize,
    /// What was left out, and why.
    pub warnings: Vec<String>,
}

impl Backup {
    pub fn of(set: &SiteSet) -> Self {
        Self {
            format: FORMAT.into(),
            version: VERSION,
            sites: set.sites_in_order().into_iter().cloned().collect(),
            tokens: set.tokens.values().cloned().collect(),
        }
    }

    /// The error completes a sentence that begins with the file's name.
    pub fn parse(text: &str) -> Result<Self, String> {
        let foreign = "is not a file from `sudoku-captcha export`";
        let head: Value = serde_json::from_str(text).map_err(|error| match text.trim() {
            "" => "is empty".into(),
            _ if text.contains(FORMAT) => format!("is damaged or cut short: {error}"),
            _ => foreign.to_owned(),
        })?;
        if head["format"] != FORMAT {
            return Err(foreign.into());
        } else if head["version"]
            .as_u64()
            .is_some_and(|version| version != VERSION)
        {
            return Err(
                "has an unknown format version; import it with the release that wrote it".into(),
            );
        }
        let backup =
            serde_path_to_error::deserialize(&mut serde_json::Deserializer::from_str(text));
        let backup: Self = backup.map_err(|error| format!("is damaged: {error}"))?;
        backup
            .check()
            .map_err(|problem| format!("cannot be used: {problem}"))?;
        Ok(backup)
    }

    fn check(&self) -> Result<(), String> {
        if self.sites.len() > MAX_SITES {
            return Err(format!("it has more than {MAX_SITES} sites"));
        }
        let (mut keys, mut ids) = (HashSet::new(), HashSet::new());
        for (number, site) in (1..).zip(&self.sites) {
            let problem = match (parse_sitekey(&site.key), CheckedSite::of_record(site)) {
                (Err(problem), _) => format!("key: {problem}"),
                (_, Err(problems)) => problems.0.join("; "),
                _ if !keys.insert(&site.key) => "key: an earlier site has the same".into(),
                _ if !(1..=MAX_SECRETS).contains(&site.secrets.len()) => {
                    format!("secrets: must be 1 to {MAX_SECRETS}")
                }
                _ => continue,
            };
            return Err(format!("site {number}, {problem}"));
        }
        for (number, token) in (1..).zip(&self.tokens) {
            let is_id =
                token.id.len() == 16 && token.id.bytes().all(|byte| byte.is_ascii_hexdigit());
            let problem = match (parse_sitekey(&token.site), parse_name(&token.name)) {
                (Err(problem), _) => format!("site: {problem}"),
                (_, Err(problem)) => format!("name: {problem}"),
                _ if !is_id || !ids.insert(&token.id) => {
                    "id: must be 16 hexadecimal digits, which no other token has".into()
                }
                _ => continue,
            };
            return Err(format!("token {number}, {problem}"));
        }
        Ok(())
    }

    /// Adds what the set lacks. Only with `replaces` does this undo a rotation, an edit or a token's deletion.
    pub fn import(
        &self,
        set: &mut SiteSet,
        replaces: bool,
        now: Millis,
    ) -> Result<Imported, String> {
        let mut done = Imported::default();
        // Tokens go first, while the set still shows which were deleted with their site.
        for token in &self.tokens {
            if set.is_revoked(token) && !replaces {
                let TokenRecord { name, site, .. } = token;
                done.warnings.push(format!("the token {name:?} of {site} was deleted, and is left out; --replace brings it back"));
            } else if set.tokens.get(&token.id).is_none() {
                set.add_token(token.clone(), now)?;
                done.tokens += 1;
            }
        }
        for site in &self.sites {
            let revision = match set.sites.get(&site.key) {
                Some(stored)
                    if (&stored.settings, &stored.secrets) == (&site.settings, &site.secrets) =>
                {
                    continue;
                }
                Some(_) if !replaces => {
                    done.warnings.push(format!(
                        "the store has another version of {}, which stays; --replace overwrites it",
                        site.key
                    ));
                    continue;
                }
                // An editor who has the stored version open must get a conflict.
                Some(stored) => stored.revision.saturating_add(1),
                None => site.revision,
            };
            set.sites.set(
                &site.key,
                Some(SiteRecord {
                    revision,
                    ..site.clone()
                }),
                now,
            );
            done.sites.push(site.key.clone());
        }
        let secrets = set
            .sites
            .values()
            .flat_map(|site| &site.secrets)
            .map(|secret| secret.hash);
        let hashes = Vec::from_iter(secrets.chain(set.tokens.values().map(|token| token.hash)));
        if HashSet::<_>::from_iter(&hashes).len() < hashes.len() {
            Err("two sites or tokens would have the same secret".into())
        } else if set.sites.values().count() > MAX_SITES {
            Err(format!(
                "the console would have more than {MAX_SITES} sites"
            ))
        } else {
            Ok(done)
        }
    }
}
