//! The service that 99ea16b ran for the recordings, and its blocks.

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;

use crate::{CONSOLE_TOKEN, Reply, Server};

fn path(name: &str) -> PathBuf {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("../stored/fixtures");
    fixtures.join("99ea16b").join(name)
}

pub fn read_json(name: &str) -> Value {
    serde_json::from_slice(&fs::read(path(&format!("service/{name}"))).unwrap()).unwrap()
}

/// `settings` are top-level keys, such as the store.
pub fn config(settings: &str) -> String {
    let geoip = ["config/asn.mmdb", "config/country.mmdb"].map(path);
    let recorded = fs::read_to_string(path("service/config.toml")).unwrap();
    format!("{settings}\nconsole_token = {CONSOLE_TOKEN:?}\ngeoip = {geoip:?}\n{recorded}")
}

/// A `data_dir` with a copy of `console.redb`, and a config that names it.
pub fn data_dir() -> (TempDir, String) {
    let folder = TempDir::new().unwrap();
    let copy = folder.path().join("console.redb");
    fs::copy(path("service/console.redb"), copy).unwrap();
    let config = config(&format!("data_dir = {:?}", folder.path()));
    (folder, config)
}

/// Asks as a browser does, so that a managed site may count the visitor as calm.
pub fn challenge(server: &Server, client: &str, body: Value) -> Reply {
    let headers = [
        &format!("X-Forwarded-For: {client}"),
        "Origin: https://example.com",
        "User-Agent: Mozilla/5.0",
    ];
    server.request("POST /challenge", &headers, &body.to_string())
}

/// Today's reply may have more fields than `expected`, but no more rows.
#[track_caller]
pub fn assert_includes(actual: &Value, expected: &Value) {
    fn includes(actual: &Value, expected: &Value) -> bool {
        match (actual, expected) {
            (_, Value::Object(fields)) => fields
                .iter()
                .all(|(name, value)| includes(&actual[name], value)),
            (Value::Array(rows), Value::Array(wanted)) => {
                let is_there = |wanted| rows.iter().any(|row| includes(row, wanted));
                rows.len() == wanted.len() && wanted.iter().all(is_there)
            }
            _ => actual == expected,
        }
    }
    assert!(includes(actual, expected), "{actual:#}\nlacks {expected:#}");
}

/// `listed` is what 99ea16b's console listed at the end of the recording.
pub fn assert_blocks_hold(server: &Server, listed: &Value) {
    for route in ["blocks", "attacks"] {
        assert_includes(&server.read_console(route)[route], &listed[route]);
    }
    for (client, on_sudoku, on_others) in [
        ("203.0.113.7", 403, 403),
        ("203.0.113.8", 200, 200),
        ("192.0.2.200", 403, 200),
        ("2001:db8:bad:1::1", 403, 403),
        ("198.19.1.1", 403, 403), // AS64496
        ("198.19.3.1", 403, 200), // DE
        ("198.19.5.1", 200, 200), // AS64500 and NL
    ] {
        let statuses = ["sudoku", "match"]
            .map(|site| challenge(server, client, json!({ "sitekey": site })).status);
        assert_eq!(statuses, [on_sudoku, on_others], "{client}");
    }
    let silent = json!({ "sitekey": "managed", "method": "silent" });
    let under_attack = challenge(server, "198.18.5.1", silent.clone());
    assert_eq!(under_attack.error(), "409 puzzle-required");

    let id = listed["attacks"][0]["id"].as_str().unwrap();
    server.console(&format!("DELETE attacks/{id}"), &Value::Null);
    challenge(server, "198.18.5.1", silent).ok();
}
