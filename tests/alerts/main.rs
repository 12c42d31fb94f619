//! The alert rules name only what the real binary exports. A misspelt name would never alert.

use std::thread;

use regex_lite::Regex;
use serde_json::{Value, json};
use test_support::{SECRET, Server, right_answer, wait_until};

const RULES: &str = include_str!("../../deploy/alerts.yml");
const RULE_TESTS: &str = include_str!("rules.yml");

fn config() -> String {
    format!(
        r#"
        metrics_listen = "127.0.0.1:0"
        test_keys = true
        workers = 1
        max_pending = 1
        [limits]
        enabled = false
        base_work = 0.001
        [[site]]
        key = "puzzle"
        secrets = [{SECRET:?}]
        hostnames = ["example.com"]
        distortion = "off"
        work = "off"
        remember = 600
        [[site]]
        key = "silent"
        secrets = ["the silent site's secret"]
        hostnames = ["example.com"]
        rule = [{{ ranges = "127.0.0.1", then = "silent" }}]
        [[site]]
        key = "blocking"
        secrets = ["the blocking site's secret"]
        hostnames = ["example.com"]
        rule = [{{ ranges = "127.0.0.1", then = "block" }}]
        [[site]]
        key = "denying"
        secrets = ["the denying site's secret"]
        hostnames = ["example.com"]
        limits.deny = ["127.0.0.1"]
        "#
    )
}

/// A labelled series is absent until its first event, so this causes each that the rules name.
fn metrics_after_traffic() -> String {
    let server = Server::start(&config());
    let challenge = |sitekey: &str| server.post("/challenge", &json!({ "sitekey": sitekey }));
    let answer = |body: Value| server.post("/answer", &body);

    let pass = answer(right_answer(&challenge("puzzle")));
    for (secret, sitekey) in [
        (SECRET, ""),
        (SECRET, "silent"),
        ("a secret of no site", ""),
        ("", ""),
    ] {
        let body =
            json!({ "secret": secret, "sitekey": sitekey, "response": pass["verification_id"] });
        server.post("/verify", &body);
    }
    let with_receipt = json!({ "sitekey": "puzzle", "receipt": pass["receipt"] });
    for silent in [
        server.post("/challenge", &with_receipt),
        challenge("silent"),
    ] {
        answer(json!({ "token": silent["token"], "work": prove(&silent["work"]) }));
    }
    answer(json!({ "token": challenge("00000000-0000-4000-8000-000000000001")["token"] }));
    for refused in ["blocking", "denying", "no such site"] {
        challenge(refused);
    }
    wait_until("a request is shed", || {
        thread::scope(|scope| {
            for _ in 0..4 {
                scope.spawn(|| challenge("puzzle"));
            }
        });
        server.metrics().contains("overloaded")
    });

    // Nothing listens on port 1.
    let storeless = Server::start(&format!("store = \"redis://127.0.0.1:1\"\n{}", config()));
    storeless.post("/challenge", &json!({}));
    server.metrics() + &storeless.metrics()
}

fn prove(work: &Value) -> Vec<u64> {
    let number = |name: &str| work[name].as_u64().unwrap();
    let iterations = (number("iterations") as u32).try_into().unwrap();
    let is_proof = |part, n| {
        let (salt, mut hash) = (format!("{part}:{n}"), [0; 4]);
        let seed = work["seed"].as_str().unwrap().as_bytes();
        let algorithm = ring::pbkdf2::PBKDF2_HMAC_SHA256;
        ring::pbkdf2::derive(algorithm, iterations, salt.as_bytes(), seed, &mut hash);
        u64::from(u32::from_be_bytes(hash)) < (1 << 32) / number("difficulty")
    };
    (0..number("parts"))
        .map(|part| (0..).find(|&n| is_proof(part, n)).unwrap())
        .collect()
}

#[test]
fn every_metric_and_label_value_in_the_rules_is_exported() {
    let metrics = metrics_after_traffic();
    let selector =
        Regex::new(r"(?:by \((site)\) \(\w+\()?(sudoku_captcha_\w+)(?:\{(.*?)\})?").unwrap();
    let matcher = Regex::new(r#"(\w+)[=!~]+"(.*?)""#).unwrap();
    let mut values = 0;
    for found in selector.captures_iter(RULES) {
        let name = &found[2];
        let assert_exported = |label: &str| {
            let is_match =
                |line: &str| line.split(['{', ' ']).next() == Some(name) && line.contains(label);
            assert!(
                metrics.lines().any(is_match),
                "no {name} with {label:?} in\n{metrics}"
            );
        };
        assert_exported(&found.get(1).map_or(String::new(), |_| "site=".into()));
        for pair in matcher.captures_iter(found.get(3).map_or("", |all| all.as_str())) {
            // The demo is off here, and its sites are matched by a pattern.
            for value in pair[2].split('|').filter(|&value| value != "demo[.].*") {
                assert_exported(&format!("{}={value:?}", &pair[1]));
                values += 1;
            }
        }
    }
    assert!(values > 0, "the rules were not understood");
}

#[test]
fn every_alert_has_a_summary_a_fix_a_test_and_a_line_in_the_docs() {
    let alerts: Vec<_> = RULES.split("- alert: ").skip(1).collect();
    assert!(!alerts.is_empty());
    for alert in alerts {
        let name = alert.lines().next().unwrap();
        assert!(alert.contains("summary: "), "{name}");
        assert!(alert.contains("description: "), "{name}");
        assert!(RULE_TESTS.contains(&format!("{name:?}")), "{name}");
        assert!(
            include_str!("../../docs/reference/monitoring.md").contains(&format!("`{name}`")),
            "{name}"
        );
    }
}
