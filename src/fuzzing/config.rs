//! The config, from a file and from variables.

use std::net::SocketAddr;

use crate::config::{Config, Source};

/// The seeds hold it where a secret belongs.
const CANARY: &str = "canary";

/// The input is TOML, in which a line `$NAME=value` sets the variable `SUDOKU_CAPTCHA_NAME`.
pub fn config(input: &[u8]) {
    let input = String::from_utf8_lossy(input);
    let mut source = Source::default();
    for line in input.split('\n') {
        match line.strip_prefix('$').and_then(|line| line.split_once('=')) {
            Some((name, value)) => drop(
                source
                    .variables
                    .insert(format!("SUDOKU_CAPTCHA_{name}"), value.trim().into()),
            ),
            None => source.text.extend([line, "\n"]),
        }
    }
    let settings = settings(&source);
    if settings
        .iter()
        .any(|(key, value)| is_unsafe_to_load(key, value))
    {
        return;
    }

    let loaded = Config::load(&source);
    let messages = match &loaded {
        Ok(config) => {
            assert!(!config.is_trial || config.sites.configured.len() == 1);
            for site in &config.sites.configured {
                assert_eq!(config.sites.by_key(&site.key).unwrap().id, site.id);
                for secret in &site.secrets {
                    assert!(secret.expose().chars().count() >= 20);
                    assert_eq!(config.sites.by_secret(secret).unwrap().id, site.id);
                }
            }
            config.warnings.concat()
        }
        Err(problems) => {
            assert!(!problems.0.is_empty());
            problems.to_string()
        }
    };
    let holds_secret = |(key, value): &(String, String)| {
        value.contains(CANARY)
            && (key.ends_with("secret") || key.ends_with("secrets") || key.ends_with("password"))
            || key.ends_with("store") && value.contains(&format!(":{CANARY}@"))
    };
    if input.matches(CANARY).count() == 1 && settings.iter().any(holds_secret) {
        assert!(!messages.contains(CANARY), "a secret is quoted: {messages}");
    }

    if !source.text.contains(['\r', '\u{feff}'])
        && !settings.iter().any(|(_, value)| value.contains('\n'))
    {
        source.text = format!("\u{feff}{}", source.text.replace('\n', "\r\n"));
        assert_eq!(
            Config::load(&source).is_ok(),
            loaded.is_ok(),
            "a file from Windows is read differently"
        );
    }
}

/// Every text value, with the path of its key in lower case.
fn settings(source: &Source) -> Vec<(String, String)> {
    fn flatten(key: &str, value: toml::Value) -> Vec<(String, String)> {
        match value {
            toml::Value::String(text) => vec![(key.to_lowercase(), text)],
            toml::Value::Array(list) => list
                .into_iter()
                .flat_map(|value| flatten(key, value))
                .collect(),
            toml::Value::Table(table) => table
                .into_iter()
                .flat_map(|(inner, value)| flatten(&format!("{key}.{inner}"), value))
                .collect(),
            _ => Vec::new(),
        }
    }
    let file = source
        .text
        .trim_start_matches('\u{feff}')
        .parse::<toml::Table>()
        .unwrap_or_default();
    let variables = source
        .variables
        .iter()
        .map(|(name, value)| (name.to_lowercase(), value.clone()));
    variables.chain(flatten("", file.into())).collect()
}

/// Whether loading it could look up a made-up host, or open a file outside the working directory.
fn is_unsafe_to_load(key: &str, value: &str) -> bool {
    let is_port = value
        .strip_prefix(':')
        .is_some_and(|port| port.parse::<u16>().is_ok());
    let names_a_host = value.contains(':') && !is_port && value.parse::<SocketAddr>().is_err();
    key.contains("listen") && names_a_host
        || ["file", "symbols", "lists", "geoip"]
            .iter()
            .any(|word| key.contains(word))
            && value.contains('/')
}
