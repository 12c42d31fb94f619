//! `export` and `import`, with a data folder.

use std::fs;

use serde_json::{Value, json};
use test_support::text;

use super::sites::start;

#[test]
fn sites_and_tokens_move_whether_or_not_the_services_run() {
    let mut source = start("");
    let site = source.make_site("shop");
    let (token, _) = source.make_token(&site.key, "Ann");
    let backup = source.run_command("export").unwrap();
    source.kill();
    source.run_command("export --out backup.json").unwrap();
    assert_eq!(
        fs::read_to_string(source.folder.path().join("backup.json")).unwrap(),
        backup
    );
    assert!(
        source
            .run_command("export --out backup.json")
            .unwrap_err()
            .contains("cannot create")
    );

    for is_running in [true, false] {
        let mut target = start("");
        target.make_site("own");
        if !is_running {
            target.stop();
        }
        assert!(
            target
                .import(&backup, "")
                .unwrap()
                .starts_with("Imported 1 site and 1 token into /")
        );
        if !is_running {
            target.start_again();
        }
        assert_eq!(target.pass_on(&site.key, &site.secret), "success");
        target.kill();
        target.start_again();
        assert_eq!(target.site_names(), ["shop", "own"]);
        target.console_as(&token, "GET session", &json!({})).ok();
        assert_eq!(target.read_console("changes")["changes"][0]["by"], "import");
    }
}

#[test]
fn an_import_restores_a_deleted_site_but_undoes_no_revocation_unless_told_to() {
    let mut server = start("");
    let [gone, rotated] = ["gone", "rotated"].map(|name| server.make_site(name));
    let [(kept, _), (revoked, id)] = ["Ann", "Bob"].map(|name| server.make_token(&gone.key, name));
    let backup = server.run_command("export").unwrap();
    for line in [
        format!("DELETE sites/{}/tokens/{id}", gone.key),
        format!("POST sites/{}/secrets", rotated.key),
        format!("DELETE sites/{}", gone.key),
    ] {
        server.console(&line, &json!({ "grace_seconds": 0 })).ok();
    }
    for (flags, verdict, status) in [
        ("", "invalid-input-secret", 401),
        ("--replace", "success", 200),
    ] {
        server.stop();
        server.import(&backup, flags).unwrap();
        server.start_again();
        assert_eq!(
            [&gone, &rotated].map(|site| server.pass_on(&site.key, &site.secret)),
            ["success", verdict]
        );
        assert_eq!(
            [&kept, &revoked]
                .map(|token| server.console_as(token, "GET session", &json!({})).status),
            [200, status]
        );
    }
}

#[test]
fn a_bad_file_is_named_as_such_and_changes_nothing() {
    let mut server = start("");
    let site = server.make_site("shop");
    server.make_token(&site.key, "Ann");
    server.stop();
    let good = server.run_command("export").unwrap();
    let changed = |pointer: &str, value: Value| {
        let mut backup: Value = serde_json::from_str(&good).unwrap();
        *backup.pointer_mut(pointer).unwrap() = value;
        backup.to_string()
    };
    let stored = serde_json::from_str::<Value>(&good).unwrap()["sites"][0].clone();
    for (content, words) in [
        (String::new(), "is empty"),
        ("[[site]]\nkey = 'a'".into(), "is not a file from"),
        ("[1]".into(), "is not a file from"),
        (r#"{"sites": []}"#.into(), "is not a file from"),
        ("[".repeat(9999), "is not a file from"),
        (good[..good.len() / 2].into(), "cut short"),
        (good.repeat(2), "is damaged"),
        (changed("/version", json!(2)), "unknown format version"),
        (
            changed("/sites/0/secrets/0/hash", json!("abc")),
            "sites[0].secrets[0].hash",
        ),
        (changed("/sites/0/secrets", json!([])), "site 1, secrets"),
        (changed("/sites/0/key", json!("demo.a")), "site 1, key"),
        (changed("/sites/0/key", json!("twin")), "the same secret"),
        (
            changed("/sites/0/settings/hostnames", json!("a b")),
            "site 1, hostnames",
        ),
        (changed("/sites", json!([stored, stored])), "site 2, key"),
        (
            changed("/tokens/0/name", json!("\u{1b}[2J")),
            "token 1, name",
        ),
    ] {
        let error = server.import(content, "--replace").unwrap_err();
        assert!(error.contains(words), "{words}: {error}");
    }
    assert_eq!(server.run_command("export").unwrap(), good);

    // As PowerShell's `>` saves it.
    let windows = format!("\u{feff}{}", good.replace('\n', "\r\n"));
    let utf16 = Vec::from_iter(windows.encode_utf16().flat_map(u16::to_le_bytes));
    fs::remove_dir_all(server.folder.path().join("sudoku-captcha-data")).unwrap();
    assert!(
        server
            .run_command("export")
            .unwrap_err()
            .contains("no service has kept anything")
    );
    server.import(utf16, "").unwrap();
    assert_eq!(server.run_command("export").unwrap(), good);
}

#[test]
fn sites_and_tokens_are_bounded() {
    let mut server = start("");
    let key = server.make_site("shop").key;
    let add_token = |number: u8| {
        server.console(
            &format!("POST sites/{key}/tokens"),
            &json!({ "name": format!("{number}") }),
        )
    };
    assert_eq!(
        (0..30).position(|number| add_token(number).status == 400),
        Some(20)
    );
    server.stop();
    let mut backup: Value = serde_json::from_str(&server.run_command("export").unwrap()).unwrap();
    let model = backup["sites"][0].clone();
    let copy = |number: usize| {
        let mut site = model.clone();
        (site["key"], site["secrets"][0]["hash"]) = (
            format!("site-{number}").into(),
            format!("{number:032}").into(),
        );
        site
    };
    backup["sites"] = (0..1000).map(copy).collect();
    assert!(
        server
            .import(backup.to_string(), "")
            .unwrap_err()
            .contains("more than 1000 sites")
    );
    backup["sites"] = (0..999).map(copy).collect();
    server.import(backup.to_string(), "").unwrap();
    server.start_again();
    assert!(
        server
            .try_make_site("more")
            .message()
            .contains("has 1000 sites")
    );
    assert!(text(&server.read_console("session")["why_not"]).contains("has 1000 sites"));
    server.ask_on("site-998").ok();
}
