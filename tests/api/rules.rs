use std::fs;

use serde_json::{Value, json};
use sudoku_captcha::Captcha;
use tempfile::TempDir;
use test_support::{SECRET, Server, command};

use crate::app::TestApp;
use crate::mmdb;
use crate::visitor::{Visitor, config, seconds};

const BLOCKED: &str = "403 blocked";

fn folder(config: &str, files: &[(&str, &[u8])]) -> TempDir {
    let folder = TempDir::new().unwrap();
    for (name, bytes) in files.iter().chain([&("captcha.toml", config.as_bytes())]) {
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    folder
}

async fn start(config: &str, files: &[(&str, &[u8])]) -> Result<TestApp, String> {
    let captcha = Captcha::from_file(folder(config, files).path().join("captcha.toml")).await;
    captcha
        .map(|captcha| TestApp(captcha.router()))
        .map_err(|error| error.to_string())
}

async fn rules(visitor: Visitor) -> Value {
    visitor.pass(json!({ "method": "work" })).await.0["rules"].take()
}

#[tokio::test]
async fn the_first_rule_that_is_no_flag_decides_and_a_sites_own_come_first() {
    let shared = "[[rule]]\nname = 'wide'\nranges = '192.0.2.0/24'\nthen = 'block'
        [[rule]]\nname = 'late'\nranges = '192.0.2.1'\nthen = 'flag'";
    let own = "[[site.rule]]\nname = 'trial'\nranges = '192.0.2.0/24'\nthen = 'flag'\nmin_work = 50
        [[site.rule]]\nranges = ['192.0.2.1', '2001:db8::/32']\nthen = 'silent'";
    let app = TestApp::with(&config(shared, own)).await;
    let (verdict, _) = app.browser("192.0.2.1").pass(json!({})).await;
    assert_eq!(verdict["method"], "silent");
    assert_eq!(
        verdict["rules"],
        json!(["trial", "site-rule-2", "wide", "late"])
    );
    assert_eq!(
        app.browser("192.0.2.1")
            .gets(json!({ "sitekey": "b" }))
            .await,
        BLOCKED
    );
    for method in ["puzzle", "work", "silent"] {
        assert_eq!(
            app.browser("::ffff:192.0.2.2")
                .gets(json!({ "method": method }))
                .await,
            BLOCKED
        );
    }
    assert_eq!(
        app.browser("192.0.3.1")
            .pass(json!({}))
            .await
            .0
            .get("rules"),
        None
    );
}

#[tokio::test]
async fn the_vendors_paths_report_no_rules() {
    let app = TestApp::with(&config("[[rule]]\nthen = 'flag'", "")).await;
    for path in [
        "/verify",
        "/siteverify",
        "/recaptcha/api/siteverify",
        "/turnstile/v0/siteverify",
    ] {
        let verdict = app
            .post(
                path,
                &json!({ "secret": SECRET, "response": app.id().await }),
            )
            .await;
        assert_eq!(verdict.verdict(), "success");
        assert_eq!(verdict.ok().get("rules").is_some(), path == "/verify");
    }
}

#[tokio::test]
async fn all_conditions_must_hold_and_a_missing_header_is_empty() {
    let top = "enabled = false\n[[rule]]\nname = 'r'\nthen = 'flag'\nranges = '192.0.2.0/24'
        header = { 'User-Agent' = '(?i)python|curl', 'Accept-Language' = '^$' }";
    let app = TestApp::with(&config(top, "")).await;
    let script = |address| app.browser(address).with("user-agent", "é CURL/8");
    for (visitor, matches) in [
        (script("192.0.2.1"), true),
        (app.browser("192.0.2.1").and("user-agent", "python"), true),
        (script("192.0.3.1"), false),
        (script("192.0.2.1").with("accept-language", "de"), false),
        (app.browser("192.0.2.1"), false),
    ] {
        assert_eq!(rules(visitor).await == json!(["r"]), matches);
    }
}

#[tokio::test]
async fn a_rule_sets_the_least_work_on_every_route_and_the_distortion() {
    let top = "[[rule]]\nranges = '10.0.0.1'\nthen = 'puzzle'\nmin_work = 8\ndistortion = 'strong'
        [[rule]]\nranges = '10.0.0.2'\nthen = 'silent'\nmin_work = 3";
    let app = TestApp::with(&config(top, "mode = 'managed'\nremember = 600")).await;
    let (_, receipt) = app
        .browser("10.0.1.3")
        .without("user-agent")
        .pass(json!({}))
        .await;
    for (address, request, kind, work) in [
        ("10.0.0.1", json!({}), "sudoku", 8.0),
        ("10.0.0.1", json!({ "method": "work" }), "work", 8.0),
        ("10.0.0.1", json!({ "receipt": receipt }), "work", 8.0),
        ("10.0.0.2", json!({}), "work", 3.0),
        ("10.0.0.3", json!({}), "work", 0.0),
    ] {
        let challenge = app.browser(address).ask(request).await.ok();
        assert_eq!(
            (challenge["kind"].as_str(), seconds(&challenge)),
            (Some(kind), work)
        );
    }
    for (address, monochrome) in [("10.0.0.1", false), ("10.0.0.3", true)] {
        let challenge = app
            .browser(address)
            .ask(json!({ "sitekey": "b" }))
            .await
            .ok();
        assert_eq!(challenge["monochrome"], monochrome);
    }
}

#[tokio::test]
async fn deny_keeps_its_429_and_allow_lifts_no_block() {
    let top = "deny = '192.0.2.0/24'\nallow = '192.0.2.1'\n[[rule]]\nthen = 'block'";
    let app = TestApp::with(&config(top, "")).await;
    assert_eq!(
        app.browser("192.0.2.2").gets(json!({})).await,
        "429 rate-limited"
    );
    assert_eq!(app.browser("192.0.2.1").gets(json!({})).await, BLOCKED);
}

#[tokio::test]
async fn an_answer_is_judged_by_its_address_and_by_the_headers_of_its_challenge() {
    let top = "[[rule]]\nranges = '10.0.0.1'\nheader.X-Team = 'ours'\nthen = 'silent'
        [[rule]]\nranges = '10.0.0.1'\nthen = 'block'
        [[rule]]\nheader.User-Agent = '^$'\nthen = 'block'";
    let app = TestApp::with(&config(top, "")).await;
    let (inside, outside) = (app.browser("10.0.0.1"), app.browser("192.0.2.1"));
    let challenge = inside
        .clone()
        .with("x-team", "ours")
        .ask(json!({}))
        .await
        .ok();
    inside
        .clone()
        .without("user-agent")
        .answer(&challenge)
        .await
        .ok();
    let challenge = outside.ask(json!({})).await.ok();
    assert_eq!(inside.answer(&challenge).await.error(), BLOCKED);
    assert_eq!(outside.answer(&challenge).await.error(), "410 expired");
}

#[tokio::test]
async fn lists_are_read_in_any_usual_encoding() {
    let text = "; a list\r\n192.0.2.0/24 ; SBL1\r\n2001:db8::1\r\n";
    let utf16 = Vec::from_iter(
        format!("\u{feff}{text}")
            .encode_utf16()
            .flat_map(u16::to_le_bytes),
    );
    let latin1 = [b"# caf\xe9\n", text.as_bytes()].concat();
    for bytes in [format!("\u{feff}{text}").into_bytes(), utf16, latin1] {
        let top = "[lists]\none = 'one.txt'\ntwo = 'two.txt'\n[[rule]]\nlist = ['one', 'two']\nthen = 'block'";
        let app = start(
            &config(top, ""),
            &[("one.txt", &bytes), ("two.txt", b"10.0.0.1")],
        )
        .await
        .unwrap();
        for address in ["192.0.2.200", "2001:db8::1", "10.0.0.1"] {
            assert_eq!(app.browser(address).gets(json!({})).await, BLOCKED);
        }
        assert_eq!(app.browser("2001:db8::2").gets(json!({})).await, "sudoku");
    }
}

#[tokio::test]
async fn networks_and_countries_are_found_in_each_makers_records() {
    let top = "[[rule]]\nname = 'asn'\nasn = [64496, 'as64497']\nthen = 'flag'
        [[rule]]\nname = 'country'\ncountry = 'nz'\nthen = 'flag'";
    let config = format!("geoip = ['v4.mmdb', 'v6.mmdb']\n{}", config(top, ""));
    let v4 = mmdb::write(
        4,
        &[
            ("10.0.1.0/24", json!({ "autonomous_system_number": 64496 })),
            ("10.0.2.0/24", json!({ "asn": "AS64497", "country": "NZ" })),
            (
                "10.0.3.0/24",
                json!({ "asn": 64496, "country": "New Zealand", "country_code": "NZ" }),
            ),
            (
                "10.0.4.0/24",
                json!({ "traits": { "autonomous_system_number": 64497 } }),
            ),
            ("10.0.5.0/24", json!({ "autonomous_system_number": 1 })),
        ],
    );
    let v6 = mmdb::write(
        6,
        &[
            ("10.0.1.0/24", json!({ "country": { "iso_code": "NZ" } })),
            (
                "10.0.5.0/24",
                json!({ "country": { "iso_code": "AU" }, "registered_country": { "iso_code": "NZ" } }),
            ),
            (
                "2001:db8::/32",
                json!({ "registered_country": { "iso_code": "NZ" } }),
            ),
        ],
    );
    let app = start(&config, &[("v4.mmdb", &v4), ("v6.mmdb", &v6)])
        .await
        .unwrap();
    for (address, matched) in [
        ("10.0.1.1", json!(["asn", "country"])),
        ("10.0.2.1", json!(["asn", "country"])),
        ("::ffff:10.0.3.1", json!(["asn", "country"])),
        ("10.0.4.1", json!(["asn"])),
        ("2001:db8::1", json!(["country"])),
        ("10.0.5.1", Value::Null),
        ("10.0.6.1", Value::Null),
    ] {
        assert_eq!(rules(app.browser(address)).await, matched, "{address}");
    }
}

#[tokio::test]
async fn each_mistake_is_named_with_its_place() {
    let countries = mmdb::write(4, &[("10.0.0.0/8", json!({ "country_code": "NZ" }))]);
    let cities = mmdb::write(4, &[("10.0.0.0/8", json!({ "city": "Nelson" }))]);
    let files: [(&str, &[u8]); 3] = [
        ("bad.txt", b"# a\n10.0.0.1\n10.0.0\n"),
        ("c.mmdb", &countries),
        ("city.mmdb", &cities),
    ];
    let rule = |keys| format!("[[site.rule]]\nthen = 'flag'\n{keys}");
    for (geoip, top, site, problem) in [
        (
            "",
            "[lists]\nx = 'bad.txt'",
            rule("list = 'x'"),
            "bad.txt, line 3: \"10.0.0\" is not an address",
        ),
        (
            "",
            "[lists]\nx = 'gone.txt'",
            rule(""),
            "lists.x: cannot read",
        ),
        (
            "",
            "",
            rule("list = 'tor'"),
            "site 1, rule 1, list: \"tor\" is not a name in [lists]",
        ),
        (
            "'bad.txt'",
            "",
            rule("asn = 1"),
            "bad.txt is not a MaxMind DB file",
        ),
        (
            "'city.mmdb'",
            "",
            rule(""),
            "city.mmdb has neither networks",
        ),
        (
            "'c.mmdb'",
            "",
            rule("asn = 1"),
            "asn: needs a MaxMind DB file of networks",
        ),
        (
            "",
            "",
            rule("country = 'NZ'"),
            "country: needs a MaxMind DB file of countries",
        ),
        (
            "'c.mmdb'",
            "",
            rule("country = 'NZL'"),
            "is not a two-letter country code",
        ),
        ("'c.mmdb'", "", rule("country = 'UK'"), "\"GB\""),
        (
            "",
            "",
            rule("header.Accept = '('"),
            "rule 1, header.Accept: is not a regular expression",
        ),
        ("", "", rule("header.'A b' = ''"), "is not a header's name"),
        ("", "", rule("range = '10.0.0.1'"), "did you mean ranges?"),
        (
            "",
            "",
            rule("name = 'a\"b'"),
            "name: must be 1 to 64 characters",
        ),
        (
            "",
            "[[rule]]\nname = 'x'\nthen = 'flag'",
            rule("name = 'x'"),
            "another rule is named \"x\"",
        ),
        ("", "[[rule]]", rule(""), "rule 1, then: is missing"),
        (
            "",
            "",
            "[site.rule]".into(),
            "write [[site.rule]], with two brackets",
        ),
        (
            "",
            "",
            "[site.limits]\ncalm_heat = 30".into(),
            "site 1, limits.busy_heat: is 20",
        ),
    ] {
        let config = format!("geoip = [{geoip}]\n{}", config(top, &site));
        let problems = start(&config, &files).await.err().expect(problem);
        assert!(
            problems.contains(problem) && !problems.contains('\n'),
            "{problems}"
        );
    }
}

#[cfg(unix)]
#[test]
fn a_reload_reads_the_lists_again_and_the_metrics_count_matches() {
    let config = |top| format!("metrics_listen = '127.0.0.1:0'\n{}", config(top, ""));
    let mut server = Server::start(&config(""));
    let reload = |list: &str| {
        fs::write(server.folder.path().join("bad.txt"), list).unwrap();
        server.reload(&config(
            "[lists]\nbad = 'bad.txt'\n[[rule]]\nname = 'bad'\nlist = 'bad'\nthen = 'block'",
        ));
    };
    let code = |path, body| server.post(path, &body)["error"]["code"].take();
    reload("# nothing yet");
    server.wait_for("the list \"bad\" has no address", 1);
    assert_eq!(
        code("/challenge", json!({ "method": "silent" })),
        "puzzle-required"
    );
    let held = test_support::right_answer(&server.post("/challenge", &json!({})));
    for list in ["127.0.0.0/8", "<html>"] {
        reload(list);
        assert_eq!(code("/challenge", json!({})), "blocked");
    }
    assert_eq!(code("/answer", held), "blocked");

    let metrics = Server::exchange(
        &server.address_after("metrics are at http://"),
        "GET /metrics",
        "",
        "",
    );
    for line in [
        r#"rule_matches_total{site="a",rule="bad",then="block"} 2"#,
        r#"decisions_total{site="a",reason="puzzle-mode"} 1"#,
    ] {
        assert!(metrics.contains(line), "{metrics}");
    }
    let log = server.stop();
    assert!(log.contains("bad.txt, line 1") && log.contains("reason=\"blocked\""));
    assert!(!(log + &metrics).contains("puzzle-required"));
}

#[test]
fn check_prints_the_mode_the_lists_and_the_rules_in_their_order() {
    let top = "[lists]\ntor = 'tor.txt'\n[[rule]]\nname = 'tor'\nlist = 'tor'\nthen = 'block'";
    let site = "mode = 'managed'\nremember = 60\n[[site.rule]]\nname = 'own'\nheader.Via = '.'\nthen = 'puzzle'";
    let folder = folder(
        &config(top, site),
        &[("tor.txt", b"10.0.0.1\n::1\n10.0.0.1")],
    );
    let output = command(&folder)
        .args(["check", "--config", "captcha.toml"])
        .output();
    let output = output.unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    for lines in [
        "list tor: 2 ranges",
        r#"avoid the rule "tor" by sending the header that "own" looks for"#,
        "up to 120 silent passes an hour\n  remember: 60 s\n  rule own: puzzle\n  rule tor: block",
    ] {
        assert!(printed.contains(lines), "{printed}");
    }
}

#[test]
fn explain_says_what_a_visitor_would_get_and_why() {
    let top = "[[rule]]\nname = 'curl'\nheader.User-Agent = 'curl'\nthen = 'flag'
        [[rule]]\nname = 'far'\ncountry = 'NZ'\nthen = 'puzzle'\nmin_work = 8
        [[rule]]\nname = 'bad'\nranges = '2001:db8::/32'\nthen = 'block'";
    let database = mmdb::write(
        4,
        &[("10.0.0.0/8", json!({ "country_code": "NZ", "asn": 64496 }))],
    );
    let config = format!("geoip = 'geo.mmdb'\n{}", config(top, "mode = 'managed'"));
    let folder = folder(&config, &[("geo.mmdb", &database)]);
    for (arguments, lines) in [
        (
            "192.0.2.1",
            &["no rule matches", "gets a silent challenge", "is calm"][..],
        ),
        (
            "192.0.2.1 --header user-agent:",
            &["gets the puzzle", "has no User-Agent"],
        ),
        (
            "192.0.2.1 --header Origin:https://c.test",
            &["403 origin-not-allowed"],
        ),
        (
            "192.0.2.1 --sitekey b",
            &["site b, mode puzzle", "gets the puzzle"],
        ),
        (
            "10.0.0.1 --header User-Agent:curl/8",
            &[
                "network AS64496, country NZ",
                "rule curl (flag) matches, and is only reported",
                "rule far (puzzle) matches, and decides",
                "distortion off) with 8.0 s of work, because a rule says so",
                "or else the no-puzzle route with 8.0 s",
            ],
        ),
        ("2001:db8::1", &["rule bad (block)", "gets 403 blocked"]),
        (
            "192.0.2.1 --sitekey c",
            &["error: no site has the key \"c\""],
        ),
    ] {
        let mut explain = command(&folder);
        explain
            .args(["explain", "--config", "captcha.toml"])
            .args(arguments.split(' '));
        let output = explain.output().unwrap();
        let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        assert!(lines.iter().all(|line| printed.contains(line)), "{printed}");
        assert_eq!(output.status.success(), !printed.contains("error:"));
    }
}

#[tokio::test]
async fn the_configs_of_the_guide_treat_visitors_as_it_says() {
    let guide = include_str!("../../docs/guides/strictness.md");
    let configs = guide
        .split("```toml\n")
        .skip(1)
        .map(|rest| rest.split_once("```").unwrap().0);
    let database = mmdb::write(4, &[("10.0.0.0/8", json!({ "asn": 64496 }))]);
    let files: [(&str, &[u8]); 4] = [
        ("secret.txt", SECRET.as_bytes()),
        ("tor.txt", b"192.0.2.1"),
        ("drop.txt", b"198.51.100.0/24"),
        ("asn.mmdb", &database),
    ];
    let mut outcomes = Vec::new();
    for config in configs {
        let app = start(config, &files).await.unwrap();
        let mut outcome = Vec::new();
        for address in ["203.0.113.1", "192.0.2.1", "198.51.100.1", "10.0.0.1"] {
            let reply = app
                .browser(address)
                .with("origin", "https://example.com")
                .ask(json!({}))
                .await;
            outcome.push(match reply.status {
                200 => format!(
                    "{} {}",
                    reply.json()["kind"].as_str().unwrap(),
                    seconds(&reply.json())
                ),
                _ => reply.error(),
            });
        }
        outcomes.push(outcome.join(", "));
    }
    assert_eq!(
        outcomes,
        [
            "work 1, sudoku 8, 403 blocked, work 1",
            "sudoku 1, sudoku 4, sudoku 1, sudoku 1",
            "sudoku 4, 403 blocked, 403 blocked, sudoku 15",
        ]
    );
}
