//! Where a config comes from.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use super::files::read_text;

pub const PREFIX: &str = "SUDOKU_CAPTCHA_";
pub const CONFIG_VARIABLE: &str = "SUDOKU_CAPTCHA_CONFIG";
/// systemd and the container image set this. systemd may list several folders.
pub const STATE_VARIABLE: &str = "STATE_DIRECTORY";
/// The variables without our prefix that are read.
const PLATFORM_VARIABLES: [&str; 2] = ["PORT", STATE_VARIABLE];
/// Where `init` writes a config, and where the other commands look for one.
pub const DEFAULT_FILE: &str = "captcha.toml";

#[derive(Clone, Default)]
pub struct Source {
    pub file: Option<PathBuf>,
    /// TOML, for when there is no file.
    pub text: String,
    pub variables: BTreeMap<String, String>,
    /// The `--listen` flag.
    pub listen: Option<String>,
    /// True in the binary, and false in an application that uses the library.
    pub is_process: bool,
}

impl Source {
    /// This process's environment, and the file that the flag or else the environment names, or else
    /// the default file if it exists.
    pub fn of_process(file: Option<PathBuf>) -> Self {
        let text = |text: OsString| text.to_string_lossy().trim().to_owned();
        let variables: BTreeMap<String, String> = std::env::vars_os()
            .map(|(name, value)| (text(name), text(value)))
            .filter(|(name, _)| {
                name.starts_with(PREFIX) || PLATFORM_VARIABLES.contains(&name.as_str())
            })
            // Compose files and hosting platforms pass on an unset variable as an empty one.
            .filter(|(_, value)| !value.is_empty())
            .collect();
        let file = file
            .or_else(|| variables.get(CONFIG_VARIABLE).map(PathBuf::from))
            .or_else(|| Some(PathBuf::from(DEFAULT_FILE)).filter(|file| file.exists()));
        Self {
            file,
            variables,
            is_process: true,
            ..Self::default()
        }
    }

    /// Where the file's relative paths start.
    pub fn folder(&self) -> &Path {
        let parent = self.file.as_deref().and_then(Path::parent);
        parent.unwrap_or(Path::new(""))
    }

    pub(super) fn table(&self) -> Result<toml::Table, String> {
        let (name, text) = match &self.file {
            Some(path) => (path.display().to_string(), read_text(path)?),
            None => ("the config".into(), self.text.clone()),
        };
        let text = text.trim_start_matches('\u{feff}');
        // The parser's own report quotes the line, which may hold a secret.
        text.parse().map_err(|error: toml::de::Error| {
            let start = error.span().map_or(0, |span| span.start);
            let line = 1 + text.bytes().take(start).filter(|&b| b == b'\n').count();
            // These come with text from a web page, and look just like the right characters.
            let pasted = ['\u{a0}', '“', '”', '‘', '’'];
            let hint = match text.lines().nth(line - 1) {
                Some(typed) if typed.contains(pasted) => {
                    "; retype its curly quotes or no-break spaces"
                }
                _ => "",
            };
            let cause = error.message();
            format!("{name}, line {line}: not valid TOML: {cause}{hint}")
        })
    }
}
