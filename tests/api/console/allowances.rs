use serde_json::json;
use test_support::Server;

use super::{pick, reference, start, with_console};
use crate::app::TestApp;
use crate::visitor::Visitor;

/// A hard limit, which does not refill during a test.
const THREE: &str = "burst = 3\nper_hour = 1";

async fn challenges_left(visitor: &Visitor, sitekey: &str) -> usize {
    let mut count = 0;
    while count < 50 && visitor.ask(json!({ "sitekey": sitekey })).await.status == 200 {
        count += 1;
    }
    count
}

#[tokio::test]
async fn an_allowance_holds_for_its_network_and_site_until_it_is_undone() {
    let app = start(THREE, "").await;
    let allow = async |people| {
        let request =
            json!({ "network": " 203.0.113.9/24", "people": people, "seconds": 600, "site": "a" });
        app.console("POST allowances", request).await.ok()
    };
    allow(100).await;
    let allowance = allow(4).await;
    assert_eq!(
        pick(&allowance, "network people site"),
        json!(["203.0.113.0/24", 4, "a"])
    );
    assert_eq!(
        app.read("allowances").await,
        json!({ "allowances": [allowance] })
    );
    for list in ["blocks", "attacks"] {
        assert_eq!(app.read(list).await[list], json!([]));
        assert_eq!(app.end(list, &allowance).await.error(), "404 not-found");
    }
    for (address, site, left) in [
        ("203.0.113.1", "a", 12),
        ("203.0.113.1", "b", 3),
        ("203.0.114.1", "a", 3),
    ] {
        assert_eq!(challenges_left(&app.browser(address), site).await, left);
    }

    assert_eq!(app.end("allowances", &allowance).await.ok(), allowance);
    assert_eq!(app.end("allowances", &allowance).await.status, 404);
    assert_eq!(challenges_left(&app.browser("203.0.113.2"), "a").await, 3);
}

#[tokio::test]
async fn a_reference_names_the_network_of_a_refusal_or_of_an_offer() {
    for (crowd_factor, address, network) in [
        (1, "203.0.113.7", "203.0.113.0/24"),
        (5, "2001:db8:1:2::7", "2001:db8:1::/48"),
    ] {
        let app = start(&format!("{THREE}\ncrowd_factor = {crowd_factor}"), "").await;
        let visitor = app.browser(address);
        challenges_left(&visitor, "a").await;
        let typed = reference(&visitor.ask(json!({})).await).to_lowercase();
        let request = json!({ "ref": typed, "people": 20, "seconds": 600 });
        let allowance = app.console("POST allowances", request).await.ok();
        assert_eq!(pick(&allowance, "network site"), json!([network, null]));
        assert_eq!(visitor.gets(json!({})).await, "sudoku");
    }
}

#[tokio::test]
async fn a_slip_allows_nothing() {
    let app = start("", "").await;
    app.verify("no site's secret", "id").await;
    let of_back_end = app.read("events").await["events"][0]["ref"].take();
    for (change, cause) in [
        (json!({ "network": "0.0.0.0/0" }), "too wide"),
        (json!({ "network": "203.0.113" }), "write a range"),
        (json!({ "network": "DE" }), "write a range"),
        (json!({ "network": null }), "either"),
        (json!({ "ref": "K7QM2XPD" }), "either"),
        (json!({ "network": null, "ref": "K7QM2XPD" }), "no refusal"),
        (json!({ "network": null, "ref": "" }), "no refusal"),
        (json!({ "network": null, "ref": of_back_end }), "no network"),
        (json!({ "people": null }), "people"),
        (json!({ "people": 0 }), "people must be from 1 to"),
        (json!({ "people": u64::MAX }), "people must be from 1 to"),
        (json!({ "seconds": 0 }), "seconds must be from 1 to"),
        (json!({ "site": "c" }), "no site"),
        (json!({ "site": "" }), "site is empty"),
        (json!({ "sitekey": "a" }), "unknown field"),
    ] {
        let mut request = json!({ "network": "203.0.113.0/24", "people": 20, "seconds": 60 });
        for (field, value) in change.as_object().unwrap() {
            request[field] = value.clone();
        }
        let reply = app.console("POST allowances", request).await;
        assert!(
            reply.status == 400 && reply.message().contains(cause),
            "{change}: {reply:?}"
        );
    }
    assert_eq!(app.read("allowances").await, json!({ "allowances": [] }));
}

#[tokio::test]
async fn the_lines_to_paste_lift_the_limits_of_that_network_and_site() {
    let request = json!({ "network": "203.0.113.0/24", "people": 2, "seconds": 1, "site": "a" });
    let app = start("", "").await;
    let allowance = app.console("POST allowances", request).await.ok();
    let lines = allowance["lines"].as_str().unwrap();
    // At the end of the file, they would lift the limits of the site b.
    assert!(
        lines.contains("Below the keys of the [[site]] a"),
        "{lines}"
    );
    let lasting = TestApp::with(&with_console(THREE, lines)).await;
    let visitor = lasting.browser("203.0.113.1");
    assert_eq!(challenges_left(&visitor, "a").await, 50);
    assert_eq!(challenges_left(&visitor, "b").await, 3);
}

#[test]
fn an_allowance_is_logged_and_kept_or_else_said_to_be_unsaved() {
    let request = json!({ "network": "203.0.113.0/24", "people": 20, "seconds": 600 });
    let mut server = Server::start(&with_console("", ""));
    let allowance = server.console("POST allowances", &request).ok();
    server.wait_for("the console started an allowance", 1);
    server.kill();
    server.start_again();
    assert_eq!(
        server.read_console("allowances")["allowances"][0],
        allowance
    );

    let server = Server::start(&format!(
        "data_dir = '/dev/null/data'\n{}",
        with_console("", "")
    ));
    let unsaved = server.console("POST allowances", &request);
    assert_eq!(unsaved.error(), "503 not-saved");
    assert!(unsaved.message().starts_with("an allowance has started"));
    assert_eq!(
        server.read_console("allowances")["allowances"][0]["people"],
        20
    );
}
