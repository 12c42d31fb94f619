use serde_json::json;

use super::{pick, reference, start, with_console};
use crate::app::TestApp;
use crate::visitor::seconds;

#[tokio::test]
async fn a_block_refuses_its_network_until_it_is_undone() {
    let app = start("", "").await;
    let (inside, outside) = (
        app.browser("::ffff:203.0.113.7"),
        app.browser("203.0.114.7"),
    );
    let held = [
        inside.ask(json!({})).await.ok(),
        inside.ask(json!({})).await.ok(),
    ];
    let request = json!({ "network": " 203.0.113.9/24 ", "seconds": 3600, "site": "a" });
    app.console("POST blocks", request.clone()).await.ok();
    let block = app.console("POST blocks", request).await.ok();
    assert_eq!(pick(&block, "network site"), json!(["203.0.113.0/24", "a"]));
    assert_eq!(app.read("blocks").await, json!({ "blocks": [block] }));
    assert_eq!(app.read("attacks").await, json!({ "attacks": [] }));

    let refused = inside.ask(json!({})).await;
    assert_eq!(refused.error(), "403 blocked");
    let found = app
        .read(&format!("events?ref={}", reference(&refused)))
        .await;
    assert_eq!(found["events"][0]["rule"], "console block");
    assert_eq!(inside.answer(&held[0]).await.error(), "403 blocked");
    assert_eq!(outside.answer(&held[1]).await.error(), "403 blocked");
    assert_eq!(inside.gets(json!({ "sitekey": "b" })).await, "sudoku");
    assert_eq!(outside.gets(json!({})).await, "sudoku");

    let id = block["id"].as_str().unwrap();
    let end = async |list| {
        app.console(&format!("DELETE {list}/{id}"), json!(null))
            .await
    };
    assert_eq!(end("attacks").await.error(), "404 not-found");
    assert_eq!(end("blocks").await.ok(), block);
    assert_eq!(end("blocks").await.error(), "404 not-found");
    assert_eq!(inside.gets(json!({})).await, "sudoku");
}

#[tokio::test]
async fn a_block_of_an_ipv6_address_is_one_of_its_64() {
    let app = start("", "").await;
    for network in ["2001:db8:1:2::7", "2001:db8:1:2:3::/80"] {
        let request = json!({ "network": network, "seconds": 60 });
        let block = app.console("POST blocks", request).await.ok();
        assert_eq!(block["network"], "2001:db8:1:2::/64");
    }
    for (address, outcome) in [
        ("2001:db8:1:2:ffff::1", "403 blocked"),
        ("2001:db8:1:3::7", "sudoku"),
    ] {
        assert_eq!(app.browser(address).gets(json!({})).await, outcome);
    }
}

#[tokio::test]
async fn under_attack_everybody_gets_the_puzzle_and_more_work() {
    let site = "mode = 'managed'\nremember = 60\n[site.limits]\nsurge_work = 5
        [[site.rule]]\nranges = '10.0.0.0/8'\nthen = 'silent'";
    let app = start("", site).await;
    let (calm, favoured) = (app.browser("192.0.2.1"), app.browser("10.0.0.1"));
    let (_, receipt) = calm.clone().without("user-agent").pass(json!({})).await;
    let attack = app
        .console("POST attacks", json!({ "seconds": 60, "site": "a" }))
        .await
        .ok();
    for (visitor, request) in [
        (&calm, json!({})),
        (&favoured, json!({})),
        (&calm, json!({ "receipt": receipt })),
    ] {
        let challenge = visitor.ask(request).await.ok();
        assert_eq!(
            (&challenge["kind"], seconds(&challenge)),
            (&json!("sudoku"), 5.0)
        );
    }
    assert_eq!(
        calm.gets(json!({ "method": "silent" })).await,
        "409 puzzle-required"
    );
    assert_eq!(
        seconds(&calm.ask(json!({ "method": "work" })).await.ok()),
        5.0
    );
    assert_eq!(
        seconds(&calm.ask(json!({ "sitekey": "b" })).await.ok()),
        0.0
    );

    let id = attack["id"].as_str().unwrap();
    app.console(&format!("DELETE attacks/{id}"), json!(null))
        .await
        .ok();
    assert_eq!(
        calm.pass(json!({ "receipt": receipt })).await.0["method"],
        "remembered"
    );
}

#[tokio::test]
async fn the_lines_to_paste_have_the_same_effect() {
    let app = start("", "").await;
    let lines = async |list: &str, request| {
        let measure = app.console(&format!("POST {list}"), request).await.ok();
        measure["lines"].as_str().unwrap().to_owned()
    };
    let for_all = lines(
        "blocks",
        json!({ "network": "2001:db8::/48", "seconds": 1 }),
    )
    .await;
    let for_one = lines(
        "blocks",
        json!({ "network": "192.0.2.1", "seconds": 1, "site": "a" }),
    )
    .await;
    let lasting = TestApp::with(&format!("{}\n{for_all}", with_console("", &for_one))).await;
    for (address, sitekey, outcome) in [
        ("2001:db8::1", "b", "403 blocked"),
        ("192.0.2.1", "a", "403 blocked"),
        ("192.0.2.1", "b", "sudoku"),
        ("192.0.2.2", "a", "sudoku"),
    ] {
        assert_eq!(
            lasting
                .browser(address)
                .gets(json!({ "sitekey": sitekey }))
                .await,
            outcome
        );
    }

    let attack = lines("attacks", json!({ "seconds": 1 })).await;
    let config = with_console("", &attack).replacen("work = 'off'", "", 1);
    assert!(TestApp::with(&config).await.challenge(json!({})).await["work"].is_object());
}

#[tokio::test]
async fn the_lines_to_paste_warn_of_rules_that_would_win_over_them() {
    let silent = "[[site.rule]]\nranges = '10.0.0.0/8'\nthen = 'silent'";
    for (rule, warns) in [("", false), (silent, true)] {
        let app = start("", rule).await;
        for (list, request, warning) in [
            (
                "blocks",
                json!({ "network": "10.0.0.1", "seconds": 1 }),
                "own rules come first",
            ),
            ("attacks", json!({ "seconds": 1 }), "remove the rules"),
        ] {
            let measure = app.console(&format!("POST {list}"), request).await.ok();
            assert_eq!(measure["lines"].as_str().unwrap().contains(warning), warns);
        }
    }
}

#[tokio::test]
async fn a_slip_blocks_nobody() {
    let app = start("", "").await;
    for (request, cause) in [
        (json!({ "network": "0.0.0.0/0", "seconds": 60 }), "too wide"),
        (
            json!({ "network": "::ffff:0:0/96", "seconds": 60 }),
            "too wide",
        ),
        (
            json!({ "network": "203.0.113.0/2", "seconds": 60 }),
            "too wide",
        ),
        (
            json!({ "network": "203.0.113", "seconds": 60 }),
            "write a range",
        ),
        (json!({ "seconds": 60 }), "write a range"),
        (json!({ "network": "AS64496", "seconds": 60 }), "geoip"),
        (json!({ "network": "203.0.113.0/24" }), "seconds"),
        (
            json!({ "network": "203.0.113.0/24", "seconds": 0 }),
            "from 1 to",
        ),
        (
            json!({ "network": "203.0.113.0/24", "seconds": u64::MAX }),
            "from 1 to",
        ),
        (
            json!({ "network": "203.0.113.0/24", "seconds": 60, "site": "c" }),
            "no site",
        ),
        (
            json!({ "network": "203.0.113.0/24", "seconds": 60, "site": "" }),
            "site is empty",
        ),
        (
            json!({ "network": "203.0.113.0/24", "seconds": 60, "sitekey": "a" }),
            "unknown field",
        ),
    ] {
        let reply = app.console("POST blocks", request).await;
        assert!(
            reply.status == 400 && reply.message().contains(cause),
            "{reply:?}"
        );
    }
    assert_eq!(app.read("blocks").await, json!({ "blocks": [] }));
}
