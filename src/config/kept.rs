//! The keys about what the service keeps: `data_dir` and `service_key`.

use std::env::split_paths;
use std::path::PathBuf;

use super::reader::Reader;
use super::secrets::{flaw_of, read_secret};
use super::source::STATE_VARIABLE;
use crate::policy::site::{SECRET_ADVICE, Sites, parse_long_secret};
use crate::secret::Secret;

const DEFAULT_FOLDER: &str = "sudoku-captcha-data";

/// Only works out the path. The store makes the folder.
pub fn read_data_dir(top: &mut Reader, is_trial: bool) -> Option<PathBuf> {
    let (folder, source) = (top.folder("data_dir"), top.report.source);
    let named = top.text("data_dir", |path| match folder.join(path) {
        _ if path.is_empty() => Err("is empty; name a folder".into()),
        path if path.is_file() => Err(format!("{} is a file; name a folder", path.display())),
        path => Ok(path),
    });
    // A library that was given only a text has no place that is known to be its own.
    let has_default = !is_trial && (source.is_process || source.file.is_some());
    let state = source.variables.get(STATE_VARIABLE);
    let first_state = state.and_then(|folders| split_paths(folders).next());
    let default = first_state.unwrap_or_else(|| source.folder().join(DEFAULT_FOLDER));
    named.or(has_default.then_some(default))
}

pub fn read_service_key(top: &mut Reader, sites: &Sites) -> Option<Secret> {
    let key = read_secret(top, "service_key", "service_key_file", parse_long_secret)?;
    match flaw_of(&key, sites) {
        Some(flaw) => top.report_problem("service_key", format!("{flaw}; {SECRET_ADVICE}")),
        None => Some(key),
    }
}
