//! The lists and the MaxMind DB files that rules refer to.

use std::fs;

use serde_json::{Value, json};
use test_support::Server;

use super::{BLOCKED, mmdb, rules, start};
use crate::visitor::config;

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
        assert_eq!(
            app.browser("2001:db8:0:1::1").gets(json!({})).await,
            "sudoku"
        );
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
    for list in ["127.0.0.0/8", "<html>", "", "[]", "192.0.2.0/2"] {
        reload(list);
        assert_eq!(code("/challenge", json!({})), "blocked");
    }
    assert_eq!(code("/answer", held), "blocked");

    let metrics = server.metrics();
    for line in [
        r#"rule_matches_total{site="a",rule="bad",then="block"} 5"#,
        r#"decisions_total{site="a",reason="puzzle-mode"} 1"#,
    ] {
        assert!(metrics.contains(line), "{metrics}");
    }
    let log = server.stop();
    assert!(log.contains("bad.txt, line 1") && log.contains("reason=\"blocked\""));
    assert_eq!(
        log.matches("lists.bad: the list has become empty").count(),
        2
    );
    assert!(log.contains("looks cut short"));
    assert!(!(log + &metrics).contains("puzzle-required"));
}
