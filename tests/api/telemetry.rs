//! The names, labels and fields that dashboards and log filters are written against.

use std::net::TcpListener;

use serde_json::{Value, json};
use test_support::{Connection, SECRET, Server, two_sites};

const WATCHED: &str = "log_format = 'json'\nmetrics_listen = '127.0.0.1:0'
    trusted_proxies = '127.0.0.1'
    limits = { base_work = 0.001, no_puzzle_work = 0.001, no_puzzle_wait = 0, no_puzzle_burst = 1, \
    calm_heat = 0, deny = '203.0.113.0/24' }";

fn assert_metrics(server: &Server, lines: &[&str]) {
    let metrics = server.metrics();
    for line in lines {
        let sample = format!("\nsudoku_captcha_{line}\n");
        assert!(metrics.contains(&sample), "{line} is not in\n{metrics}");
    }
}

/// Stops the server, and returns the step, site, kind and reason of each refusal in its log.
fn logged_refusals(server: &mut Server) -> Vec<String> {
    let log = server.stop();
    let lines = log.lines().map(|line| serde_json::from_str(line).unwrap());
    let describe = |line: Value| {
        assert_eq!(line["level"], "INFO");
        humantime::parse_rfc3339(line["timestamp"].as_str().unwrap()).unwrap();
        let fields = ["step", "site", "kind", "reason"];
        let values = fields.map(|name| line[name].as_str().unwrap_or_default());
        values.join("/")
    };
    let refusals = lines.filter(|line: &Value| line["message"] == "refused");
    refusals.map(describe).collect()
}

#[test]
fn each_refusal_is_logged_and_counted_with_its_reason() {
    let mut server = Server::start(&two_sites(WATCHED));
    let send = |path, body: &Value| server.post_from("192.0.2.1", path, body);
    let no_puzzle = json!({ "method": "work" });
    let bad_work = json!({ "token": send("/challenge", &no_puzzle).ok()["token"], "work": [] });
    send("/answer", &bad_work);
    send("/answer", &bad_work);
    send("/answer", &json!({}));
    send("/challenge", &no_puzzle);
    send(
        "/challenge",
        &json!({ "sitekey": "other", "method": "work" }),
    );
    send("/challenge", &json!({ "cdata": "a".repeat(17_000) }));
    server.post_from("203.0.113.1", "/challenge", &json!({}));
    server.request("POST /challenge", &["Origin: https://a.example"], "");
    server.post("/verify", &json!({ "secret": SECRET }));

    assert_metrics(
        &server,
        &[
            r#"failures_total{step="answer",site="first",kind="work",reason="bad-work"} 1"#,
            r#"failures_total{step="challenge",site="first",kind="work",reason="rate-limited"} 1"#,
            r#"failures_total{step="answer",site="",kind="",reason="unknown-token"} 1"#,
            r#"verifications_total{site="first",result="missing-input-response"} 1"#,
        ],
    );
    assert_eq!(
        logged_refusals(&mut server),
        [
            "answer/first/work/bad-work",
            "answer///unknown-token",
            "answer///bad-request",
            "challenge/first/work/rate-limited",
            "challenge/other/work/no-puzzle-disabled",
            "challenge///too-large",
            "challenge/first/sudoku/address-denied",
            "challenge/first/sudoku/origin-not-allowed",
            "verify/first//missing-input-response",
        ]
    );
    assert!(server.log().contains(r#""hostname":"a.example""#));
}

#[test]
fn work_ids_and_requests_are_counted_in_openmetrics() {
    let config = two_sites(WATCHED).replace("work = \"off\"", "");
    let server = Server::start(&config);
    let token = &server.post("/challenge", &json!({ "method": "work" }))["token"];
    server.post("/answer", &json!({ "token": token, "work": vec![0; 8] }));
    server.post("/challenge", &json!({}));
    server.post("/verify", &json!({}));
    assert_metrics(
        &server,
        &[
            r#"passes_total{site="first",kind="work"} 1"#,
            r#"escalations_total{site="first"} 1"#,
            r#"work_seconds_count{site="first"} 2"#,
            r#"live_entries{entry="id"} 1"#,
            r#"request_seconds_count{route="answer"} 1"#,
            r#"request_seconds_count{route="verify"} 1"#,
        ],
    );
    let metrics = server.metrics();
    assert!(metrics.contains(r#"sudoku_captcha_live_entries{entry="meter"} "#));
    for name in ["work_seconds", "solve_seconds", "request_seconds"] {
        assert!(metrics.contains(&format!("# TYPE sudoku_captcha_{name} histogram")));
    }
    let reply = Connection::to(&server.address_after("metrics are at http://")).get("/metrics");
    let content_type = reply.header("content-type");
    assert!(content_type.starts_with("application/openmetrics-text"));
}

#[test]
fn a_store_that_never_answers_fails_each_step_and_is_counted() {
    let store = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = store.local_addr().unwrap();
    let id = {
        let server = Server::start(&two_sites(WATCHED));
        let token = &server.post("/challenge", &json!({ "method": "work" }))["token"];
        let answer = json!({ "token": token, "work": vec![0; 8] });
        server.post("/answer", &answer)["verification_id"].take()
    };
    let settings = format!("store = 'redis://{address}'\nredis.timeout = 0.01\n{WATCHED}");
    let mut server = Server::start(&two_sites(&settings));
    let mut connection = Connection::to(&server.address);
    let probes = ["/healthz", "/readyz"].map(|path| connection.get(path).status);
    assert_eq!(probes, [200, 503]);

    let answer = json!({ "token": uuid::Uuid::new_v4(), "work": vec![0; 8] });
    for (path, body) in [
        ("/challenge", json!({ "method": "work" })),
        ("/answer", answer),
    ] {
        assert_eq!(connection.post(path, &body).error(), "503 unavailable");
    }
    let fields = json!({ "secret": SECRET, "response": id }).to_string();
    let verdict = server.request("POST /verify", &["Content-Type: application/json"], &fields);
    assert_eq!(verdict.status, 503);
    assert_eq!(verdict.json()["error-codes"], json!(["internal-error"]));

    let metrics = server.metrics();
    let errors = metrics
        .lines()
        .find_map(|line| line.strip_prefix("sudoku_captcha_store_errors_total "));
    assert!(errors.unwrap().parse::<u32>().unwrap() >= 3, "{metrics}");
    assert_eq!(
        logged_refusals(&mut server),
        [
            "challenge/first/work/store-failed",
            "answer///store-failed",
            "verify/first//internal-error",
        ]
    );
}
