//! What the operator learns of an address, a network or a reference.

use serde_json::{Value, json};
use test_support::mmdb;

use super::{pick, reference, start, with_console};
use crate::app::{TestApp, post};

async fn block(app: &TestApp, network: &str, seconds: u64) -> Value {
    let block = json!({ "network": network, "seconds": seconds });
    app.console("POST blocks", block).await.ok()
}

async fn find(app: &TestApp, text: &str) -> Value {
    let text = String::from_iter(url::form_urlencoded::byte_serialize(text.as_bytes()));
    app.read(&format!("events?ref={text}")).await["events"].clone()
}

#[tokio::test]
async fn an_address_is_explained_for_every_site() {
    let app = start("", "").await;
    let block = json!({ "network": "192.0.2.0/24", "seconds": 60, "site": "b" });
    app.console("POST blocks", block).await.ok();
    for address in ["192.0.2.7", "192.0.2.0/24"] {
        let reply = app
            .console("POST explain", json!({ "address": address }))
            .await
            .ok();
        assert_eq!(
            pick(&reply["sites"], "site outcome"),
            json!([["a", "puzzle"], ["b", "refused"]])
        );
        assert_eq!(
            pick(&reply["blocked_by"], "kind site"),
            json!([["block", "b"]])
        );
    }
    let request = json!({ "address": "192.0.2.7", "site": "a" });
    let reply = app.console("POST explain", request).await.ok();
    assert_eq!(pick(&reply["sites"], "site"), json!([["a"]]));
    assert_eq!(reply["blocked_by"], json!([]));
}

#[tokio::test]
async fn a_network_shows_its_provider_and_all_that_still_blocks_it() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let record = json!({ "asn": 64496, "as_name": "Example Net", "country_code": "NZ" });
    std::fs::write(&file, mmdb::write(4, &[("10.0.0.0/16", record)])).unwrap();
    let rules = "deny = ['10.0.1.9']\n[[rule]]\nname = 'cloud'\nasn = 64496\nthen = 'block'";
    let config = format!("geoip = {:?}\n{}", file.path(), with_console(rules, ""));
    let app = TestApp::with(&config).await;
    app.browser("10.0.1.1").ask(json!({})).await.error();
    for network in ["10.0.0.0/8", "AS64496", "NZ", "10.9.0.0/16"] {
        block(&app, network, 60).await;
    }
    let own = block(&app, "10.0.1.0/24", 60).await;
    let others = json!([
        ["the block of 10.0.0.0/8", false],
        ["the block of AS64496", false],
        ["the block of NZ", false],
        ["the rule cloud", false],
        ["deny in the config", true],
    ]);
    let ended = app.end("blocks", &own).await.ok();
    let summary = app.read("summary").await;
    for row in [&own, &ended, &summary["networks"][0]] {
        assert_eq!(pick(&row["blocked_by"], "text is_partial"), others);
        assert_eq!(row["provider"], "Example Net");
    }
    let asn = &summary["asns"][0];
    assert_eq!(asn["provider"], "Example Net");
    assert_eq!(
        pick(&asn["blocked_by"], "kind"),
        json!([["block"], ["rule"]])
    );
}

#[tokio::test]
async fn blocking_again_keeps_the_later_end() {
    let app = start("", "").await;
    block(&app, "192.0.2.0/24", 60).await;
    let month = block(&app, "192.0.2.0/24", 30 * 86_400).await;
    assert_eq!(month.get("kept_longer"), None);
    let again = block(&app, "192.0.2.0/24", 3600).await;
    assert_eq!(
        pick(&again, "kept_longer until"),
        json!([true, month["until"]])
    );
    assert_eq!(
        pick(&app.read("blocks").await["blocks"], "until"),
        json!([[month["until"]]])
    );
}

#[tokio::test]
async fn a_reference_leads_to_an_action() {
    let app = start("burst = 1", "").await;
    let (wide, visitor) = (
        block(&app, "10.0.0.0/16", 600).await,
        app.browser("10.0.1.1"),
    );
    let blocked = reference(&visitor.ask(json!({})).await);
    let (start, end) = blocked.split_at(4);
    for text in [
        format!("Yesterday evening I received \"Reference: {blocked}\". Whatever happened?"),
        format!("参照番号{blocked}です"),
        format!("it says {start} {end}, thanks").to_lowercase(),
        "10.0.1.0/24".into(),
        "10.0.0.0/8".into(),
    ] {
        let found = find(&app, &text).await;
        assert_eq!(pick(&found, "ref"), json!([[blocked]]), "{text}");
        assert_eq!(
            pick(&found[0]["blocked_by"], "id until"),
            json!([pick(&wide, "id until")])
        );
    }
    assert_eq!(find(&app, "10.0.2.0/24").await, json!([]));
    app.end("blocks", &wide).await.ok();
    assert!(
        find(&app, &blocked).await[0]["advice"]
            .to_string()
            .contains("has ended")
    );

    visitor.ask(json!({})).await.ok();
    let limited = &find(&app, &reference(&visitor.ask(json!({})).await)).await[0];
    assert!(limited["retry_at"].as_str().unwrap() > limited["time"].as_str().unwrap());

    for (request, detail) in [
        (
            json!({ "action": "ann smith" }),
            "action: must be at most 32 of the characters A-Za-z0-9_-",
        ),
        (
            json!({ "again": "ann@a.test" }),
            "again: expected a boolean",
        ),
        (
            json!({ "paid": { "offer": "", "work": ["ann"] } }),
            "paid: expected u64",
        ),
        (json!([]), "the body must be a JSON object"),
    ] {
        let refused = reference(&visitor.ask(request).await);
        assert_eq!(find(&app, &refused).await[0]["detail"], detail);
    }
    let body = r#"{"x: y, expected ann smith": tru}"#;
    let refused = reference(&app.send(post("/challenge"), body).await);
    assert_eq!(find(&app, &refused).await[0]["detail"], "x: cannot be read");
}
