//! What an operator does to a running service, and sees of it.

use serde_json::{Value, json};

use test_support::{SECOND_SECRET, SECRET, Server, right_answer, two_sites, wait_until};

fn solve(server: &Server, challenge: &Value) -> String {
    server.post("/answer", &right_answer(challenge))["verification_id"]
        .as_str()
        .unwrap()
        .into()
}

fn codes(server: &Server, secret: &str, id: &str) -> Value {
    server.post("/verify", &json!({ "secret": secret, "response": id }))["error-codes"].take()
}

#[cfg(unix)]
#[test]
fn a_reload_rotates_secrets_and_loses_nothing() {
    let server = Server::start(&two_sites("[limits]\nenabled = false"));
    let (live, id) = (
        server.post("/challenge", &json!({})),
        solve(&server, &server.post("/challenge", &json!({}))),
    );
    let rotated =
        two_sites("[limits]\nenabled = false").replace(SECRET, "a brand new secret for it");
    std::thread::scope(|scope| {
        let reloads = scope.spawn(|| (0..10).for_each(|_| server.reload(&rotated)));
        while !reloads.is_finished() {
            assert_eq!(server.post("/challenge", &json!({}))["kind"], "sudoku");
        }
    });
    assert_eq!(codes(&server, SECRET, &id), json!(["invalid-input-secret"]));
    assert_eq!(codes(&server, SECOND_SECRET, &id), json!([]));
    assert_eq!(
        codes(&server, "a brand new secret for it", &solve(&server, &live)),
        json!([])
    );

    server.reload(&two_sites("[limits]\ndeny = [\"127.0.0.0/8\"]"));
    assert_eq!(
        server.post("/challenge", &json!({}))["error"]["code"],
        "rate-limited"
    );
}

#[cfg(unix)]
#[test]
fn a_bad_file_keeps_the_old_config() {
    let server = Server::start(&two_sites(""));
    for (config, why) in [
        (two_sites("colour = 1"), "colour: unknown key"),
        (String::new(), "has no site"),
    ] {
        server.reload(&config);
        assert!(server.log().contains(why));
        assert_eq!(
            codes(
                &server,
                SECRET,
                &solve(&server, &server.post("/challenge", &json!({})))
            ),
            json!([])
        );
    }
}

#[test]
fn logs_and_metrics_tell_what_happened_and_nothing_secret() {
    let mut server = Server::start(&two_sites(
        "log_format = \"json\"\nlog_level = \"debug\"\nmetrics_listen = \"127.0.0.1:0\"",
    ));
    let [solved, failed, _live] =
        [(); 3].map(|()| server.post("/challenge", &json!({ "action": "client-text" })));
    let id = solve(&server, &solved);
    server.post(
        "/answer",
        &json!({ "token": failed["token"], "solution": {} }),
    );
    server.post("/challenge", &json!({ "sitekey": "client-text" }));
    Server::exchange(
        &server.address,
        &format!("GET /verify?secret=client-text&response={id}"),
        "",
        "",
    );
    assert_eq!(codes(&server, SECRET, &id), json!([]));

    let metrics = server.metrics();
    for line in [
        r#"challenges_total{site="first",kind="sudoku"} 3"#,
        r#"passes_total{site="first",kind="sudoku"} 1"#,
        r#"failures_total{step="answer",site="first",kind="sudoku",reason="wrong-solution"} 1"#,
        r#"verifications_total{site="first",result="success"} 1"#,
        r#"solve_seconds_count{site="first",kind="sudoku"} 1"#,
        r#"request_seconds_count{route="challenge"} 4"#,
        r#"live_entries{entry="challenge"} 1"#,
        "store_errors_total 0",
    ] {
        assert!(
            metrics.contains(&format!("sudoku_captcha_{line}\n")),
            "{line} is not in\n{metrics}"
        );
    }
    let log = server.stop();
    let lines: Vec<Value> = log
        .lines()
        .map(|line| serde_json::from_str(line).unwrap())
        .collect();
    let reasons: Vec<_> = lines
        .iter()
        .filter_map(|line| line["reason"].as_str())
        .collect();
    assert_eq!(
        reasons,
        ["wrong-solution", "unknown-sitekey", "invalid-input-secret"]
    );

    for private in [
        SECRET,
        &id,
        solved["token"].as_str().unwrap(),
        "client-text",
    ] {
        assert!(
            !log.contains(private) && !metrics.contains(private),
            "{private}"
        );
    }
}

#[test]
fn an_unlisted_proxy_is_pointed_out_once() {
    for (settings, warnings) in [("trusted_proxies = []", 1), ("", 0)] {
        let mut server = Server::start(&two_sites(settings));
        for _ in 0..3 {
            Server::exchange(
                &server.address,
                "POST /challenge",
                "X-Forwarded-For: 203.0.113.7\r\n",
                "",
            );
        }
        assert_eq!(
            server
                .stop()
                .matches("trusted_proxies = [\"127.0.0.1\"]")
                .count(),
            warnings
        );
    }
}

#[test]
fn a_listed_proxy_that_hides_the_visitor_is_pointed_out() {
    for (header, warnings) in [("X-Forwarded-For: 203.0.113.7\r\n", 0), ("", 1)] {
        let mut server = Server::start(&two_sites("trusted_proxies = [\"127.0.0.1\"]"));
        let headers = format!("Origin: https://example.com\r\n{header}");
        for _ in 0..2 {
            Server::exchange(&server.address, "POST /challenge", &headers, "");
        }
        assert_eq!(
            server.stop().matches("sends no x-forwarded-for").count(),
            warnings
        );
    }
}

#[test]
fn replicas_without_a_shared_store_are_pointed_out() {
    let [one, two] = [(); 2].map(|()| Server::start(&two_sites("")));
    // Only tokens from a later second than the start count, so ask until the warning comes.
    wait_until("the warning is logged", || {
        let answer =
            json!({ "token": one.post("/challenge", &json!({}))["token"], "solution": {} });
        assert_eq!(two.post("/answer", &answer)["error"]["code"], "expired");
        two.log().contains("tokens from another instance")
    });
}

#[test]
fn test_keys_and_a_trial_are_announced() {
    let log = Server::start("test_keys = true").wait_for("the demo is on", 1);
    assert!(
        log.contains("ERROR TEST KEYS ARE ON") && log.contains("no site is configured"),
        "{log}"
    );
}
