//! Secrets and passwords, which the config gives either directly or as the path of a file.

use super::files::read_text;
use super::leftover;
use super::reader::Reader;
use crate::policy::site::parse_site_secret;
use crate::secret::Secret;

/// A site's `secrets` and `secret_files`.
pub fn read_secrets(table: &mut Reader) -> Vec<Secret> {
    table.override_together(["secrets", "secret_files"]);
    let folder = table.folder("secret_files");
    let (warn, warn_of_file) = (table.warner("secrets"), table.warner("secret_files"));
    let typed = |text: &str| {
        leftover::warn("a secret", text, &warn);
        parse_site_secret(text)
    };
    let from_file = |path: &str| {
        let text = read_text(&folder.join(path))?;
        leftover::warn(&format!("the secret in {path}"), text.trim(), &warn_of_file);
        parse_site_secret(text.trim()).map_err(|problem| format!("{path}: {problem}"))
    };
    let mut secrets = table.list("secrets", typed).unwrap_or_default();
    secrets.extend(table.list("secret_files", from_file).unwrap_or_default());
    secrets
}

pub fn parse_secret(text: &str) -> Result<Secret, String> {
    match text {
        "" => Err("is empty".into()),
        _ if text.contains(char::is_control) => Err("must be one line of text".into()),
        _ => Ok(Secret::new(text)),
    }
}

/// One password, from `key` or from the file that `file_key` names.
pub fn read_password(
    table: &mut Reader,
    key: &'static str,
    file_key: &'static str,
) -> Option<Secret> {
    table.override_together([key, file_key]);
    if table.has(key) && table.has(file_key) {
        table.report_problem::<()>(key, format!("set this or {file_key}, not both"));
    }
    let (folder, warn) = (table.folder(file_key), table.warner(file_key));
    let from_file = table.text(file_key, |path| {
        let text = read_text(&folder.join(path))?;
        leftover::warn(&format!("the password in {path}"), text.trim(), warn);
        parse_secret(text.trim()).map_err(|problem| format!("{path} {problem}"))
    });
    read_verbatim(table, key, parse_secret).or(from_file)
}

/// Warns of leftover shell syntax, for a key that takes nearly any text and so would accept it.
pub fn read_verbatim<T>(
    table: &mut Reader,
    key: &'static str,
    parse: fn(&str) -> Result<T, String>,
) -> Option<T> {
    let warn = table.warner(key);
    table.text(key, |text| {
        leftover::warn("it", text, warn);
        parse(text)
    })
}
