//! What `check` and `explain` print about rules.

use serde_json::json;
use test_support::command;

use super::{folder, mmdb};
use crate::visitor::config;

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
        "list tor: 2 ranges\n  covers loopback or private addresses, in ::1/128, 10.0.0.0/8\n",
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

#[test]
fn explain_warns_when_it_finds_no_site() {
    for (text, warns) in [(String::new(), true), (config("", ""), false)] {
        let folder = folder(&text, &[]);
        let output = command(&folder).args(["explain", "192.0.2.1"]).output();
        let printed = String::from_utf8(output.unwrap().stderr).unwrap();
        assert_eq!(printed.contains("no site is configured"), warns);
    }
}
