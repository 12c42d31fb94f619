use serde_json::json;
use test_support::{SECRET, mmdb};

use super::{pick, start, with_console};
use crate::app::TestApp;

const FUNNEL: &str = "started challenges passed verified refused gave_up";

#[tokio::test]
async fn ten_of_thirty_leaving_is_ten_of_thirty() {
    let app = start("", "").await;
    let (first, again) = (
        json!({ "action": "up" }),
        json!({ "action": "up", "again": true }),
    );
    for number in 0..30 {
        let visitor = app.browser(&format!("198.51.{}.{number}", number % 2));
        match number {
            0..6 => drop(visitor.ask(first.clone()).await.ok()),
            6..10 => {
                visitor.fail(first.clone()).await;
                visitor.ask(again.clone()).await.ok();
            }
            10..15 => {
                visitor.fail(first.clone()).await;
                visitor.pass(again.clone()).await;
            }
            15..27 => drop(visitor.pass(first.clone()).await),
            _ => drop(
                visitor
                    .answer(&visitor.ask(json!({})).await.ok())
                    .await
                    .ok(),
            ),
        }
    }
    for query in [
        "",
        "?site=a&window=1h",
        "?site=a&window=24h",
        "?site=&window=7d",
    ] {
        let summary = app.read(&format!("summary{query}")).await;
        assert_eq!(
            pick(&summary, FUNNEL),
            json!([30, 39, 20, 17, 9, 10]),
            "{query}"
        );
        assert_eq!(summary["undecided"], 10);
        assert_eq!(summary["first_try"], json!({ "answered": 24, "right": 15 }));
        assert_eq!(summary["solve_seconds"]["count"], 20);
        assert_eq!(
            pick(&summary["actions"], "action started passed verified"),
            json!([["up", 27, 17, 17], ["", 3, 3, 0]])
        );
        assert_eq!(
            pick(
                &summary["networks"],
                "network challenges passed refused exact"
            ),
            json!([
                ["198.51.0.0/24", 20, 10, 5, true],
                ["198.51.1.0/24", 19, 10, 4, true]
            ])
        );
        assert_eq!(
            pick(&summary["refusals"], "step reason meaning count"),
            json!([[
                "answer",
                "wrong-solution",
                "The puzzle was answered wrongly.",
                9
            ]])
        );
        let chart = summary["chart"].as_array().unwrap().iter();
        assert_eq!(
            chart
                .map(|period| period["passed"].as_u64().unwrap())
                .sum::<u64>(),
            20
        );
    }
    let other = app.read("summary?site=b").await;
    assert_eq!(pick(&other, FUNNEL), json!([0, 0, 0, 0, 0, 0]));
    assert_eq!(other["solve_seconds"]["median"], json!(null));
    assert_eq!(
        pick(&app.read("summary").await["sites"], "site passed"),
        json!([["a", 20]])
    );
}

#[tokio::test]
async fn routes_and_rules_are_told_apart_and_only_puzzles_are_timed() {
    let rules = "mode = 'managed'\nremember = 60
        [[site.rule]]\nname = 'far'\nranges = '2001:db8::/32'\nthen = 'puzzle'";
    let app = start("", rules).await;
    let (near, far) = (app.browser("192.0.2.1"), app.browser("2001:db8:1:2::3"));
    near.pass(json!({ "method": "silent" })).await;
    assert_eq!(
        far.gets(json!({ "method": "silent" })).await,
        "409 puzzle-required"
    );
    let (_, receipt) = far.pass(json!({})).await;
    far.pass(json!({ "receipt": receipt })).await;
    far.ask(json!({})).await.ok();
    far.pass(json!({ "method": "work", "again": true })).await;

    let summary = app.read("summary?site=a").await;
    assert_eq!(pick(&summary, FUNNEL), json!([4, 5, 4, 4, 0, 0]));
    assert_eq!(
        pick(&summary["routes"], "route challenges passed verified"),
        json!([
            ["puzzle", 2, 1, 1],
            ["silent", 1, 1, 1],
            ["remembered", 1, 1, 1],
            ["work", 1, 1, 1]
        ])
    );
    assert_eq!(
        summary["rules"],
        json!([{ "rule": "far", "then": "puzzle", "count": 4 }])
    );
    assert_eq!(pick(&summary["first_try"], "answered right"), json!([1, 1]));
    assert_eq!(summary["solve_seconds"]["count"], 1);
    assert_eq!(
        pick(&summary["networks"], "network"),
        json!([["2001:db8:1::/48"], ["192.0.2.0/24"]])
    );
    assert_eq!(pick(&summary, "asns countries"), json!([null, null]));
}

#[tokio::test]
async fn a_repeated_verify_counts_once() {
    let app = start("", "").await;
    let id = app.id().await;
    for _ in 0..3 {
        assert_eq!(app.verify_with_key(SECRET, &id).await.verdict(), "success");
    }
    assert_eq!(
        pick(&app.read("summary").await, "verified refused"),
        json!([1, 0])
    );
}

#[tokio::test]
async fn a_heavy_network_and_action_show_among_thousands() {
    let app = start("enabled = false", "").await;
    for number in 0..6_000 {
        let (address, action) = match number % 50 {
            0 => (format!("203.0.113.{}", number / 50), "heavy".into()),
            _ => (format!("2001:db8:{number:x}::1"), format!("a{number}")),
        };
        app.browser(&address)
            .ask(json!({ "method": "work", "action": action }))
            .await
            .ok();
    }
    let summary = app.read("summary").await;
    assert_eq!(summary["challenges"], 6_000);
    assert_eq!(
        pick(&summary["networks"][0], "network challenges"),
        json!(["203.0.113.0/24", 120])
    );
    assert_eq!(
        pick(&summary["actions"][0], "action challenges"),
        json!(["heavy", 120])
    );
    assert_eq!(summary["networks"].as_array().unwrap().len(), 20);
}

#[tokio::test]
async fn a_database_adds_network_numbers_and_countries_which_can_be_blocked() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let records = [
        ("10.0.0.0/16", json!({ "asn": 64496, "country_code": "NZ" })),
        ("10.1.0.0/16", json!({ "asn": 64497, "country_code": "NZ" })),
    ];
    std::fs::write(&file, mmdb::write(4, &records)).unwrap();
    let app = TestApp::with(&format!(
        "geoip = {:?}\n{}",
        file.path(),
        with_console("", "")
    ))
    .await;
    let outcomes = async || {
        let mut outcomes = Vec::new();
        for address in ["10.0.1.1", "10.0.2.1", "10.1.0.1", "10.2.0.1"] {
            outcomes.push(
                app.browser(address)
                    .ask(json!({ "method": "work" }))
                    .await
                    .status,
            );
        }
        outcomes
    };
    assert_eq!(outcomes().await, [200; 4]);
    for (network, statuses) in [
        ("as64496", [403, 403, 200, 200]),
        ("nz", [403, 403, 403, 200]),
    ] {
        app.console("POST blocks", json!({ "network": network, "seconds": 60 }))
            .await
            .ok();
        assert_eq!(outcomes().await, statuses);
    }
    let (summary, fields) = (app.read("summary").await, "network challenges refused");
    assert_eq!(
        pick(&summary["asns"], fields),
        json!([["AS64496", 2, 4], ["AS64497", 2, 1]])
    );
    assert_eq!(pick(&summary["countries"], fields), json!([["NZ", 4, 5]]));
    assert_eq!(
        pick(&app.read("events").await["events"][0], "asn country"),
        json!(["AS64497", "NZ"])
    );
}

#[tokio::test]
async fn a_bad_query_is_named() {
    let app = start("", "").await;
    for (path, error) in [
        ("summary?window=2h", "400 bad-request"),
        ("summary?site=c", "400 unknown-sitekey"),
        ("events?site=c", "400 unknown-sitekey"),
        ("setup?site=%ff", "400 unknown-sitekey"),
    ] {
        assert_eq!(
            app.console(&format!("GET {path}"), json!(null))
                .await
                .error(),
            error
        );
    }
}

#[tokio::test]
async fn made_up_actions_do_not_hide_the_real_ones() {
    let app = start("deny = '10.0.0.0/8'", "").await;
    app.browser("192.0.2.1")
        .pass(json!({ "action": "real" }))
        .await;
    let actions = async || pick(&app.read("summary").await["actions"], "action");
    let denied = app.browser("10.0.0.1");
    denied.ask(json!({ "action": "denied" })).await.error();
    assert_eq!(actions().await, json!([["real"]]));

    for number in 0..50 {
        app.browser(&format!("198.51.{number}.1"))
            .ask(json!({ "action": format!("junk{}", number / 2) }))
            .await
            .ok();
    }
    assert_eq!(actions().await[0], json!(["real"]));
}
