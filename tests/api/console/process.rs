//! The console of the real binary: the trial, reloads, its own address, and `data_dir`.

use std::fs;
use std::process::Command;

use serde_json::{Value, json};
use tempfile::TempDir;
use test_support::{
    CONSOLE_TOKEN, Connection, SECOND_SECRET, SECRET, Server, binary, two_sites, wait_until,
};

use super::{pick, reference};

fn config(settings: &str) -> String {
    two_sites(&format!(
        "console_token = '{CONSOLE_TOKEN}'\ntrusted_proxies = '127.0.0.1'\n{settings}"
    ))
}

fn on_disk(folder: &TempDir) -> String {
    config(&format!("data_dir = {:?}", folder.path().join("new/data")))
}

fn ask(server: &Server, visitor: &str) -> u16 {
    server
        .post_from(visitor, "/challenge", &json!({ "method": "work" }))
        .status
}

/// Its reply comes once all is saved.
fn block(server: &Server, network: &str) -> Value {
    server
        .console(
            "POST blocks",
            &json!({ "network": network, "seconds": 600 }),
        )
        .ok()
}

#[test]
fn blocks_stay_in_force_after_the_console_is_switched_off() {
    let folder = TempDir::new().unwrap();
    let mut server = Server::start(&on_disk(&folder));
    block(&server, "203.0.113.7");
    server.stop();
    let server = Server::start(&on_disk(&folder).replace("console_token", "# console_token"));
    assert_eq!(Connection::to(&server.address).get("/console").status, 404);
    assert_eq!(
        [ask(&server, "203.0.113.7"), ask(&server, "203.0.113.8")],
        [403, 200]
    );
}

#[test]
fn the_trial_prints_a_link_that_opens_the_console() {
    let server = Server::start("");
    let link = format!("open http://{}/console#token=", server.address);
    let log = server.wait_for(&link, 1);
    let token = log.split_once(&link).unwrap().1.lines().next().unwrap();
    server.post(
        "/challenge",
        &json!({ "sitekey": "demo.sudoku.digits.off" }),
    );
    let header = format!("Authorization: Bearer {token}\r\n");
    let summary = Server::exchange(&server.address, "GET /console/api/summary", &header, "");
    let summary: Value = serde_json::from_str(&summary).unwrap();
    assert_eq!(
        pick(&summary["sites"], "site started"),
        json!([["demo.*", 1]])
    );
}

#[test]
fn on_its_own_address_the_console_is_there_alone() {
    let mut server = Server::start(&config("console_listen = '127.0.0.1:0'"));
    let mut own = Connection::to(&server.address_after("the console is on: open http://"));
    assert_eq!(own.get("/console").status, 200);
    assert_eq!(
        own.console("GET sites", &json!(null)).ok()["has_own_address"],
        true
    );
    assert_eq!(own.post("/challenge", &json!({})).status, 404);
    assert_eq!(server.console("GET sites", &json!(null)).status, 404);
    drop(own);
    assert!(!server.stop().contains(CONSOLE_TOKEN));
}

#[test]
fn refusals_measures_visits_and_reloads_reach_the_log_and_the_metrics() {
    let good = config("metrics_listen = '127.0.0.1:0'");
    let server = Server::start(&good);
    let has_metrics = |lines: &[&str]| {
        let metrics = server.metrics();
        lines
            .iter()
            .all(|line| metrics.contains(&format!("\nsudoku_captcha_{line}\n")))
    };
    for again in [false, true, true] {
        server.post("/challenge", &json!({ "method": "work", "again": again }));
    }
    assert!(has_metrics(&[
        "visits_total{site=\"first\"} 1",
        "last_reload_successful 1"
    ]));

    let id = block(&server, "203.0.113.0/24")["id"]
        .as_str()
        .unwrap()
        .to_owned();
    let refused = reference(&server.post_from("203.0.113.7", "/challenge", &json!({})));
    server
        .console(&format!("DELETE blocks/{id}"), &json!(null))
        .ok();
    let log = server.wait_for(
        &format!("the console ended a block id=\"{id}\" network=\"203.0.113.0/24\""),
        1,
    );
    assert!(log.contains("the console started a block"));
    assert!(log.contains(&format!("reason=\"blocked\" ref={refused}")));

    server.reload(&format!("max_live = 0\n{good}"));
    assert_eq!(server.failed_checks(), ["failed-reload"]);
    assert!(has_metrics(&[
        "reload_failures_total 1",
        "last_reload_successful 0"
    ]));
    server.reload(&good);
    assert!(server.failed_checks().is_empty());
    assert!(has_metrics(&[
        "reload_failures_total 1",
        "last_reload_successful 1"
    ]));
}

#[test]
fn a_failed_reload_names_the_key_and_not_a_secret_in_the_wrong_place() {
    let server = Server::start(&config(""));
    server.reload(&two_sites(&format!(
        "console_token_file = '{CONSOLE_TOKEN}'"
    )));
    let checks = server.read_console("setup").to_string();
    assert!(
        checks.contains("console_token_file") && !checks.contains(CONSOLE_TOKEN),
        "{checks}"
    );
}

#[test]
fn a_deleted_file_is_written_again_in_full() {
    let folder = TempDir::new().unwrap();
    let mut server = Server::start(&on_disk(&folder));
    block(&server, "10.0.1.0/24");
    fs::remove_dir_all(folder.path().join("new")).unwrap();
    server.stop();
    assert_eq!(ask(&Server::start(&on_disk(&folder)), "10.0.1.1"), 403);
}

#[test]
fn a_reload_rotates_secrets_and_the_token_and_clears_what_it_mends() {
    let good = config("");
    let server = Server::start(&good.replace("proxies = '127.0.0.1'", "proxies = []"));
    let used = || {
        let secrets = server.read_console("setup?site=first")["site"]["secrets"].clone();
        Vec::from_iter(
            secrets
                .as_array()
                .unwrap()
                .iter()
                .map(|secret| secret["last_used"].is_string()),
        )
    };
    ask(&server, "192.0.2.1");
    server.post(
        "/verify",
        &json!({ "secret": SECOND_SECRET, "response": "any" }),
    );
    assert_eq!(
        (used(), server.failed_checks()),
        (vec![false, true], vec!["unlisted-proxy".into()])
    );

    server.reload(&good.replace(&format!("{SECRET:?}, "), ""));
    assert_eq!((used(), server.failed_checks()), (vec![true], vec![]));
    for other in ["console_token = 'another token that is long enough'", ""] {
        server.reload(&two_sites(other));
        assert_eq!(server.console("GET sites", &json!(null)).status, 401);
    }
}

#[test]
fn history_and_blocks_outlast_a_stop_and_a_kill() {
    let folder = TempDir::new().unwrap();
    let mut server = Server::start(&on_disk(&folder));
    ask(&server, "192.0.2.1");
    let since = server.read_console("summary")["since"].clone();
    ask(&server, "192.0.2.2");
    server.stop();

    for round in 1..=3 {
        let server = Server::start(&on_disk(&folder));
        let summary = server.read_console("summary?site=first");
        assert_eq!(
            pick(&summary, "challenges since"),
            json!([1 + round, since])
        );
        assert_eq!(
            ask(&server, &format!("10.0.{}.1", round - 1)),
            if round == 1 { 200 } else { 403 }
        );
        if round > 1 {
            ask(&server, "192.0.2.3");
        }
        block(&server, &format!("10.0.{round}.0/24"));
        assert!(server.failed_checks().is_empty());
        // Dropping the server kills it, and this makes it be writing then.
        let mut connection = Connection::to(&server.address);
        std::thread::spawn(move || {
            let request = Connection::post_request(
                "/console/api/attacks",
                &json!({ "seconds": 1, "site": "other" }),
            );
            let request =
                request.replace("Host: a", &format!("Authorization: Bearer {CONSOLE_TOKEN}"));
            while connection.send(&request).is_ok() && connection.reply().is_some() {}
        });
        wait_until("it writes", || {
            server.log().matches("under attack").count() >= round
        });
    }
}

#[test]
fn a_full_disk_stops_nothing_and_loses_nothing_once_there_is_room() {
    let folder = TempDir::new().unwrap();
    // A limit on the size of files fails writes as a full disk does, once its signal is ignored.
    let line = [
        "/bin/sh",
        "-c",
        "trap '' XFSZ; exec \"$@\"",
        "sh",
        &binary(),
    ];
    let mut server = Server::run(&line, "127.0.0.1:0", &on_disk(&folder));
    let limit = |bytes: &str| {
        let arguments = [
            format!("--pid={}", server.child.id()),
            format!("--fsize={bytes}:"),
        ];
        assert!(
            Command::new("prlimit")
                .args(arguments)
                .status()
                .unwrap()
                .success()
        );
    };
    ask(&server, "192.0.2.1");
    block(&server, "10.0.1.0/24");

    limit("4096");
    assert_eq!(ask(&server, "192.0.2.1"), 200);
    block(&server, "10.0.2.0/24");
    assert_eq!(server.failed_checks(), ["history"]);
    assert_eq!(
        [ask(&server, "192.0.2.1"), ask(&server, "10.0.2.1")],
        [200, 403]
    );
    assert_eq!(server.read_console("summary")["challenges"], 3);

    limit("unlimited");
    server.stop();
    let server = Server::start(&on_disk(&folder));
    assert_eq!(server.read_console("summary")["challenges"], 3);
    assert_eq!(
        [ask(&server, "10.0.1.1"), ask(&server, "10.0.2.1")],
        [403, 403]
    );
}

#[test]
fn a_file_that_is_damaged_or_in_use_is_left_alone_and_named() {
    let folder = TempDir::new().unwrap();
    let file = folder.path().join("new/data/console.redb");
    let assert_serves_without_it = || {
        let server = Server::start(&on_disk(&folder));
        block(&server, "10.0.2.0/24");
        assert_eq!(
            [ask(&server, "192.0.2.1"), ask(&server, "10.0.2.1")],
            [200, 403]
        );
        assert_eq!(server.failed_checks(), ["history"]);
        server.wait_for("console.redb", 1);
    };
    let mut owner = Server::start(&on_disk(&folder));
    block(&owner, "10.0.1.0/24");
    assert_serves_without_it();
    owner.stop();

    let whole = fs::read(&file).unwrap();
    for damaged in [&whole[..whole.len() / 2], b"no database"] {
        fs::write(&file, damaged).unwrap();
        assert_serves_without_it();
        assert!(fs::read(&file).unwrap() == damaged);
    }
}
