//! Sites that are made, edited and deleted in the console.

use std::fs;

use serde_json::{Value, json};
use test_support::{SECRET, Server, own_address, text, wait_until, with_empty_console};

use super::pick;

pub fn start(settings: &str) -> Server {
    Server::launch(&[], &own_address(), &with_empty_console(settings))
}

pub fn file_site(key: &str) -> String {
    format!(
        "[[site]]\nkey = '{key}'\nname = 'filed'\nsecrets = [{SECRET:?}]\nhostnames = ['filed.test']\n"
    )
}

#[test]
fn settings_get_the_checks_and_the_messages_of_the_file() {
    let server = start("");
    for (field, value, line) in [
        ("mode", json!("manged"), "mode = 'manged'"),
        ("remember", json!(-1), "remember = -1"),
        ("puzzle", json!(["a"]), "puzzle = ['a']"),
        ("hostnames", json!(["a b"]), "hostnames = ['a b']"),
        ("name", json!("a\nb"), "name = \"a\\nb\""),
        ("gate", json!({ "requests": 0 }), "gate.requests = 0"),
        ("gate", json!({ "opn": [] }), "gate.opn = []"),
        (
            "gate",
            json!({ "help_url": "javascript:x" }),
            "gate.help_url = 'javascript:x'",
        ),
    ] {
        let mut site = json!({ "name": "A", "hostnames": ["a.test"] });
        site[field] = value;
        let reply = server.console("POST sites", &site);
        assert_eq!(reply.error(), "400 bad-request");
        let block = file_site("k").replace(&format!("\n{field} ="), "\n#");
        fs::write(server.folder.path().join("bad.toml"), block + line).unwrap();
        let expected = format!("error: site 1, {}\n", reply.message());
        assert_eq!(server.run_command("check --config bad.toml"), Err(expected));
    }
    let many = Vec::from_iter((0..400).map(|number| format!("host-{number}.test")));
    for (field, value, words) in [
        (
            "symbols",
            json!("captcha.toml"),
            "only the config file can name a sheet",
        ),
        (
            "secret_files",
            json!(["captcha.toml"]),
            "cannot be set in the console",
        ),
        (
            "deny_email_domains",
            json!(["captcha.toml"]),
            "cannot be set in the console",
        ),
        (
            "limits",
            json!({ "enabled": false }),
            "cannot be set in the console",
        ),
        ("key", json!("mine"), "cannot be set in the console"),
        ("hostname", json!("b.test"), "did you mean hostnames?"),
        ("hostnames", json!(null), "hostnames: is missing"),
        ("hostnames", json!([null]), "must not hold a null"),
        ("hostnames", json!(many), "more than 4096 bytes"),
        ("name", json!(null), "name: is missing"),
        ("gate", json!("yes"), "must be an object"),
        (
            "gate",
            json!({ "open": "*a".repeat(129) }),
            "more than 256 bytes",
        ),
        (
            "gate",
            json!({ "open": vec!["/a/*.atom"; 43] }),
            "more than 256 bytes",
        ),
        ("vendor", json!("x"), "is not one of"),
    ] {
        let mut site = json!({ "name": "A", "hostnames": ["a.test"] });
        site[field] = value;
        let message = server.console("POST sites", &site).message();
        assert!(message.contains(words), "{message}");
    }
    assert!(server.site_names().is_empty());
}

#[test]
fn every_value_that_the_session_offers_makes_a_site_and_a_preview() {
    let server = start("");
    let session = server.read_console("session");
    assert_eq!(
        pick(&session, "can_make_sites why_not site"),
        json!([true, null, null])
    );
    let mut site = session["defaults"].clone();
    (site["name"], site["hostnames"]) = ("A".into(), "a.test, b.test".into());
    let made = server.console("POST sites", &site).ok();
    assert_eq!(
        pick(&made, "hostnames warnings"),
        json!([["a.test", "b.test"], []])
    );
    let edit = format!("PATCH sites/{}", text(&made["key"]));
    for field in ["mode", "distortion", "vendor"] {
        for value in session["fields"][field].as_array().unwrap() {
            assert_eq!(
                &server.console(&edit, &json!({ field: value })).ok()["settings"][field],
                value
            );
        }
    }
    for puzzle in session["fields"]["puzzle"].as_array().unwrap() {
        let choice =
            json!({ "puzzle": puzzle["name"], "symbols": puzzle["symbols"], "distortion": "off" });
        assert_eq!(
            server.console(&edit, &choice).ok()["symbols"],
            puzzle["symbols"]
        );
    }
    let preview = server.console(
        "POST preview",
        &json!({ "puzzle": "match", "distortion": "off" }),
    );
    assert_eq!(preview.header("content-type"), "image/png");
    assert_eq!(image::load_from_memory(&preview.body).unwrap().width(), 698);
    let of_a_file = server.console("POST preview", &json!({ "symbols": "captcha.toml" }));
    assert!(of_a_file.message().contains("is not a built-in pack"));
    let shaped = json!({ "name": "B", "hostnames": "b.test", "vendor": "hcaptcha" });
    let shaped = server.console("POST sites", &shaped).ok();
    assert!(text(&shaped["key"]).len() == 36 && text(&shaped["secret"]).starts_with("0x"));
}

#[test]
fn edits_take_effect_and_none_is_lost_silently() {
    let server = start("");
    let key = server.make_site("shop").key;
    let edit = |patch: Value| server.console(&format!("PATCH sites/{key}"), &patch);
    let from = |origin: &str| {
        server
            .request(
                "POST /challenge",
                &[origin],
                &json!({ "sitekey": key, "method": "work" }).to_string(),
            )
            .status
    };
    assert_eq!(from("Origin: https://new.test"), 403);
    edit(json!({ "hostnames": ["new.test"], "revision": 1 })).ok();
    assert_eq!(
        [
            from("Origin: https://new.test"),
            from("Origin: https://shop.test")
        ],
        [200, 403]
    );
    assert_eq!(
        edit(json!({ "name": "late", "revision": 1 })).error(),
        "409 conflict"
    );
    let late = server.console(&format!("DELETE sites/{key}?revision=1"), &json!({}));
    assert_eq!(late.error(), "409 conflict");
    assert_eq!(
        edit(json!({ "name": "half", "mode": "x" })).error(),
        "400 bad-request"
    );

    let patches = [
        json!({ "mode": "managed" }),
        json!({ "gate": { "requests": 5 } }),
        json!({ "gate": { "enforce": false } }),
    ];
    std::thread::scope(|scope| {
        for patch in patches {
            scope.spawn(|| edit(patch).ok());
        }
    });
    let settings = json!({ "name": "shop", "hostnames": ["new.test"], "mode": "managed", "gate": { "requests": 5, "enforce": false } });
    assert_eq!(
        pick(
            &server.read_console(&format!("sites/{key}")),
            "revision settings"
        ),
        json!([5, settings])
    );
    let reset = edit(json!({ "mode": null, "gate": null })).ok();
    assert_eq!(pick(&reset, "mode gate"), json!(["puzzle", null]));
}

#[test]
fn old_secrets_end_after_their_grace_and_no_secret_is_kept() {
    let mut server = start("");
    let site = server.make_site("shop");
    let (token, _) = server.make_token(&site.key, "Ann");
    let line = format!("POST sites/{}/secrets", site.key);
    let try_rotate = |seconds: u64| server.console(&line, &json!({ "grace_seconds": seconds }));
    let rotate = |seconds| text(&try_rotate(seconds).ok()["secret"]);
    let verdicts = |secrets: [&str; 2]| secrets.map(|secret| server.pass_on(&site.key, secret));
    let second = rotate(3600);
    assert_eq!(verdicts([&site.secret, &second]), ["success"; 2]);
    let secrets = &server.read_console(&format!("sites/{}", site.key))["secrets"];
    assert!(
        secrets[0]["ends"].is_string()
            && secrets[1]["ends"].is_null()
            && secrets[1]["last_used"].is_string()
    );
    let third = rotate(1);
    wait_until("the grace is over", || {
        verdicts([&site.secret, &second]) == ["invalid-input-secret"; 2]
    });
    assert_eq!(
        [(); 5].map(|()| try_rotate(3600).status),
        [200, 200, 200, 200, 400]
    );
    assert_eq!(try_rotate(u64::MAX).error(), "400 bad-request");
    let last = rotate(0);
    assert_eq!(
        verdicts([&third, &last]),
        ["invalid-input-secret", "success"]
    );

    let shown = ["sites", &format!("sites/{}", site.key), "changes"]
        .map(|path| server.read_console(path).to_string());
    let log = server.stop();
    let file = fs::read(
        server
            .folder
            .path()
            .join("sudoku-captcha-data/console.redb"),
    )
    .unwrap();
    let all = [
        shown.concat(),
        log,
        server.run_command("export").unwrap(),
        String::from_utf8_lossy(&file).into(),
    ];
    for kept in all {
        assert!(kept.contains(&site.key));
        assert!(
            [&site.secret, &last, &token]
                .iter()
                .all(|secret| !kept.contains(*secret))
        );
    }
}

#[test]
fn deleting_a_site_ends_all_that_it_had_and_each_change_is_listed() {
    let mut server = start("");
    let [site, other] = ["shop", "other"].map(|name| server.make_site(name));
    let (token, _) = server.make_token(&site.key, "Ann");
    let block = json!({ "network": "203.0.113.0/24", "seconds": 60, "site": other.key });
    server.console("POST blocks", &block).ok();
    server
        .console_as(
            &token,
            "POST blocks",
            &json!({ "domain": "spam.test", "seconds": 60 }),
        )
        .ok();
    let allowance = json!({ "network": "192.0.2.0/24", "people": 9, "seconds": 60 });
    server
        .console_as(&token, "POST allowances", &allowance)
        .ok();
    server
        .console_as(
            &token,
            &format!("PATCH sites/{}", site.key),
            &json!({ "name": "shop", "remember": 5 }),
        )
        .ok();
    let id = server.id_on(&site.key);
    let delete = format!("DELETE sites/{}", site.key);
    server.console(&delete, &json!({})).ok();

    assert_eq!(server.console(&delete, &json!({})).error(), "404 not-found");
    assert_eq!(
        server.verify_with_key(&site.secret, &id, None).verdict(),
        "invalid-input-secret"
    );
    assert_eq!(
        server.post("/status", &json!({ "verification_id": id }))["live"],
        false
    );
    let log = server.wait_for("site-deleted", 1);
    assert_eq!(log.matches("by=\"Ann\"").count(), 3, "{log}");
    server.kill();
    server.start_again();
    assert_eq!(server.ask_on(&site.key).error(), "400 unknown-sitekey");
    assert_eq!(
        server.console_as(&token, "GET session", &json!({})).status,
        401
    );
    assert_eq!(
        pick(&server.read_console("blocks")["blocks"], "site"),
        json!([[other.key]])
    );
    assert_eq!(server.read_console("allowances")["allowances"], json!([]));
    let changes = &server.read_console("changes")["changes"];
    let expected = json!([
        ["site-deleted", "console_token"],
        ["site-edited", "Ann"],
        ["allowance-started", "Ann"],
        ["block-started", "Ann"],
        ["block-started", "console_token"],
        ["token-created", "console_token"],
        ["site-created", "console_token"],
        ["site-created", "console_token"],
    ]);
    assert_eq!(pick(changes, "action by"), expected);
    assert_eq!(changes[1]["detail"], r#"{"remember":5}"#);
}
