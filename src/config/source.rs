//! Where a config comes from.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

pub const PREFIX: &str = "SUDOKU_CAPTCHA_";
pub const CONFIG_VARIABLE: &str = "SUDOKU_CAPTCHA_CONFIG";

/// Far more than any config or secret needs. It stops a path such as `/dev/zero`.
const MAX_FILE_BYTES: u64 = 16 << 20;

#[derive(Clone, Default)]
pub struct Source {
    pub file: Option<PathBuf>,
    /// TOML, for when there is no file.
    pub text: String,
    pub variables: BTreeMap<String, String>,
    /// The `--listen` flag.
    pub listen: Option<String>,
}

impl Source {
    /// This process's environment, and the file that the flag or else the environment names.
    pub fn of_process(file: Option<PathBuf>) -> Self {
        let variables: BTreeMap<String, String> = std::env::vars_os()
            .map(|(name, value)| {
                (
                    name.to_string_lossy().into(),
                    value.to_string_lossy().trim().into(),
                )
            })
            // Compose files and hosting platforms pass on an unset variable as an empty one.
            .filter(|(name, value): &(String, String)| {
                (name.starts_with(PREFIX) || name == "PORT") && !value.is_empty()
            })
            .collect();
        let file = file.or_else(|| variables.get(CONFIG_VARIABLE).map(PathBuf::from));
        Self {
            file,
            variables,
            ..Self::default()
        }
    }

    /// What the file's relative paths start from.
    pub fn folder(&self) -> &Path {
        self.file
            .as_deref()
            .and_then(Path::parent)
            .unwrap_or(Path::new(""))
    }

    pub(super) fn table(&self) -> Result<toml::Table, String> {
        let (name, text) = match &self.file {
            Some(path) => (path.display().to_string(), read_text(path)?),
            None => ("the config".into(), self.text.clone()),
        };
        let text = text.trim_start_matches('\u{feff}');
        // The parser's own report quotes the line, which may hold a secret.
        text.parse().map_err(|error: toml::de::Error| {
            let before =
                &text.as_bytes()[..error.span().map_or(0, |span| span.start.min(text.len()))];
            let line = before.split(|&byte| byte == b'\n').count();
            let pasted = ['\u{a0}', '“', '”', '‘', '’'];
            let hint = match text.lines().nth(line - 1) {
                Some(typed) if typed.contains(pasted) => {
                    "; retype its curly quotes or no-break spaces"
                }
                _ => "",
            };
            format!(
                "{name}, line {line}: not valid TOML: {}{hint}",
                error.message()
            )
        })
    }
}

/// Reads UTF-8, or the UTF-16 that `>` writes in Windows PowerShell. Drops a byte order mark.
pub fn read_text(path: &Path) -> Result<String, String> {
    let read = || {
        let mut bytes = Vec::new();
        File::open(path)?
            .take(MAX_FILE_BYTES + 1)
            .read_to_end(&mut bytes)?;
        if bytes.len() as u64 > MAX_FILE_BYTES {
            return Err(io::Error::other("it is larger than 16 MiB"));
        }
        decode(&bytes).ok_or_else(|| io::Error::other("it is not UTF-8 text; save it as UTF-8"))
    };
    read().map_err(|error| format!("cannot read {}: {error}", path.display()))
}

fn decode(bytes: &[u8]) -> Option<String> {
    let utf16 = |bytes: &[u8], unit: fn([u8; 2]) -> u16| {
        let (pairs, []) = bytes.as_chunks() else {
            return None;
        };
        char::decode_utf16(pairs.iter().copied().map(unit))
            .collect::<Result<_, _>>()
            .ok()
    };
    match bytes {
        [0xff, 0xfe, rest @ ..] => utf16(rest, u16::from_le_bytes),
        [0xfe, 0xff, rest @ ..] => utf16(rest, u16::from_be_bytes),
        [0xef, 0xbb, 0xbf, rest @ ..] | rest => String::from_utf8(rest.to_vec()).ok(),
    }
}
