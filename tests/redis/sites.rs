//! The console's sites across replicas, and when Redis loses or damages them.

use std::fs;

use serde_json::json;
use test_support::{
    Fault, FaultyProxy, Redis, Server, own_address, text, wait_until, with_empty_console,
    without_sites,
};

use crate::replica::{PATIENT, documented_user};

const DOCUMENT: &str = "sudoku-captcha:v1:d:sites";
const LASTING: &str = "appendonly yes\nappendfsync always";

fn store(url: &str) -> String {
    format!("store = '{url}'\n{PATIENT}")
}

fn replica(url: &str) -> Server {
    Server::launch(&[], &own_address(), &with_empty_console(&store(url)))
}

fn until_ready(server: &Server) {
    wait_until("the service is ready", || {
        server.request("GET /readyz", &[], "").status == 200
    });
}

#[test]
fn a_change_holds_on_every_replica_when_its_reply_arrives() {
    let redis = Redis::start(LASTING);
    let [one, other] = [(); 2].map(|()| replica(&redis.url()));
    let plain = Server::start(&without_sites(&store(&redis.url())));
    assert!(!plain.log().contains("trial"));
    assert_eq!(plain.ask_on("none").error(), "400 unknown-sitekey");
    let site = one.make_site("shop");
    let id = plain.id_on(&site.key);
    assert_eq!(
        other.verify_with_key(&site.secret, &id, None).verdict(),
        "success"
    );
    let (token, _) = one.make_token(&site.key, "Ann");
    let rotation = other.console_as(
        &token,
        &format!("POST sites/{}/secrets", site.key),
        &json!({ "grace_seconds": 0 }),
    );
    let secrets = [site.secret.clone(), text(&rotation.ok()["secret"])];
    assert_eq!(
        secrets.map(|secret| plain.pass_on(&site.key, &secret)),
        ["invalid-input-secret", "success"]
    );

    let edit = format!("PATCH sites/{}", site.key);
    let mut statuses = std::thread::scope(|scope| {
        let edits = [&one, &other].map(|server| {
            scope.spawn(|| server.console(&edit, &json!({ "name": server.address, "revision": 2 })))
        });
        edits.map(|edit| edit.join().unwrap().status)
    });
    statuses.sort();
    assert_eq!(statuses, [200, 409]);
    assert_eq!(one.read_console("changes")["changes"][1]["by"], "Ann");

    plain.ask_on(&site.key).ok();
    other
        .console(&format!("DELETE sites/{}", site.key), &json!({}))
        .ok();
    assert_eq!(plain.ask_on(&site.key).error(), "400 unknown-sitekey");
    assert_eq!(
        one.console_as(&token, "GET session", &json!({})).status,
        401
    );
}

#[test]
fn no_site_is_made_in_a_redis_that_would_lose_it() {
    let redis = Redis::start("");
    let server = replica(&redis.url());
    let empty = server.run_command("export").unwrap();
    let assert_refused = |words: &str| {
        let reply = server.try_make_site("shop");
        assert!(
            reply.error() == "503 not-saved" && reply.message().contains(words),
            "{reply:?}"
        );
        assert!(server.import(&empty, "").unwrap_err().contains(words));
    };
    assert_refused("appendonly yes");
    redis.ask::<()>(&["CONFIG", "SET", "save", "3600 1"]);
    server.make_site("shop");
    assert_eq!(server.failed_checks(), [""; 0]);
    redis.ask::<()>(&["CONFIG", "SET", "maxmemory-policy", "allkeys-lru"]);
    assert_refused("from allkeys-lru to noeviction");
    assert_eq!(server.failed_checks(), ["sites"]);

    let hosted = Redis::start("rename-command CONFIG \"\"");
    replica(&hosted.url()).make_site("shop");
}

#[test]
fn the_documented_user_makes_no_site_until_redis_has_saved_something() {
    let redis = Redis::start(documented_user());
    let server = replica(&redis.url().replace("//", "//captcha:PASSWORD@"));
    let refused = server.try_make_site("shop");
    assert!(
        refused.message().contains("has saved nothing"),
        "{refused:?}"
    );
    redis.ask::<()>(&["SAVE"]);
    server.make_site("shop");
}

#[test]
fn sites_move_from_the_folder_to_redis_and_outlast_its_restarts_and_losses() {
    let mut redis = Redis::start(LASTING);
    let mut server = Server::launch(&[], &own_address(), &with_empty_console(""));
    let moved = server.make_site("moved");
    let mut other = replica(&redis.url());
    let there = other.make_site("there");
    other.kill();
    fs::write(
        server.folder.path().join("captcha.toml"),
        with_empty_console(&store(&redis.url())),
    )
    .unwrap();
    server.restart();
    assert_eq!(server.site_names(), ["moved", "there"]);

    // A replica that starts while Redis is down must not call a good key or secret wrong.
    redis.kill();
    other.start_again();
    assert_eq!(other.ask_on(&moved.key).error(), "503 unavailable");
    assert_eq!(
        other.verify_with_key(&moved.secret, "an id", None).status,
        503
    );
    assert_eq!(server.site_names(), ["moved", "there"]);
    assert_eq!(
        server
            .console(&format!("DELETE sites/{}", moved.key), &json!({}))
            .error(),
        "503 not-saved"
    );
    redis.restart();
    [&server, &other].into_iter().for_each(until_ready);
    assert_eq!(other.pass_on(&moved.key, &moved.secret), "success");

    let old: Vec<u8> = redis.ask(&["GET", DOCUMENT]);
    server
        .console(&format!("DELETE sites/{}", there.key), &json!({}))
        .ok();
    other.kill();
    redis.ask::<()>(&["FLUSHALL"]);
    set(&redis, &old);
    wait_until("the deletion is put back", || {
        assert_eq!(server.site_names(), ["moved"]);
        redis.ask::<Vec<u8>>(&["GET", DOCUMENT]) != old
    });
    other.start_again();
    assert_eq!(other.site_names(), ["moved"]);
}

#[test]
fn sites_stay_in_the_folder_until_redis_would_keep_them() {
    let redis = Redis::start("");
    let mut server = Server::launch(&[], &own_address(), &with_empty_console(""));
    let site = server.make_site("shop");
    let config = with_empty_console(&store(&redis.url()));
    fs::write(server.folder.path().join("captcha.toml"), config).unwrap();
    server.restart();
    let checks = server.read_console("setup")["checks"].to_string();
    assert!(
        checks.contains("sites stay in") && checks.contains("appendonly yes"),
        "{checks}"
    );
    assert!(!redis.ask::<bool>(&["EXISTS", DOCUMENT]));

    redis.ask::<()>(&["CONFIG", "SET", "save", "3600 1"]);
    wait_until("the site has moved", || server.site_names() == ["shop"]);
    assert_eq!(server.pass_on(&site.key, &site.secret), "success");
}

/// As another writer would, who also changes the stamp.
fn set(redis: &Redis, document: &[u8]) {
    let mut connection = redis::Client::open(redis.url())
        .unwrap()
        .get_connection()
        .unwrap();
    let stamp = (
        format!("{DOCUMENT}-stamp"),
        uuid::Uuid::new_v4().to_string(),
    );
    redis::cmd("MSET")
        .arg((DOCUMENT, document))
        .arg(stamp)
        .exec(&mut connection)
        .unwrap();
}

#[test]
fn a_later_or_damaged_document_is_left_alone_and_known_sites_stay() {
    let redis = Redis::start(LASTING);
    let mut in_folder = Server::launch(&[], &own_address(), &with_empty_console(""));
    in_folder.make_site("waiting");
    let server = replica(&redis.url());
    let site = server.make_site("shop");
    let backup = server.run_command("export").unwrap();
    let good: Vec<u8> = redis.ask(&["GET", DOCUMENT]);
    let later = [&[2], &good[1..]].concat();
    for (document, words) in [
        (&later[..], "unknown format version"),
        (&good[..good.len() - 1], "damaged"),
    ] {
        set(&redis, document);
        wait_until("the console reports it", || {
            server.read_console("setup")["checks"]
                .to_string()
                .contains(words)
        });
        assert_eq!(server.pass_on(&site.key, &site.secret), "success");
        let refused = server.try_make_site("other");
        assert!(refused.error() == "503 not-saved" && refused.message().contains(words));
        assert!(server.run_command("export").unwrap_err().contains(words));
        if document == later {
            assert!(
                server
                    .import(&backup, "--replace")
                    .unwrap_err()
                    .contains(words)
            );
            fs::write(
                in_folder.folder.path().join("captcha.toml"),
                with_empty_console(&store(&redis.url())),
            )
            .unwrap();
            in_folder.restart();
            assert_eq!(in_folder.ask_on(&site.key).error(), "503 unavailable");
        }
        assert_eq!(redis.ask::<Vec<u8>>(&["GET", DOCUMENT]), document);
    }
    server.import(&backup, "").unwrap();
    assert_eq!(
        redis
            .ask::<Vec<String>>(&["KEYS", "*:d:sites-*:damaged"])
            .len(),
        1
    );
    wait_until("the folder's site has moved", || {
        server.site_names() == ["waiting", "shop"]
    });
    assert!(!server.failed_checks().contains(&"sites".into()));
}

#[test]
fn a_change_whose_confirmation_is_lost_is_taken_back() {
    let redis = Redis::start(LASTING);
    let proxy = FaultyProxy::to(redis.port);
    let (server, other) = (replica(&proxy.url()), replica(&redis.url()));
    let site = server.make_site("shop");
    proxy.inject("unconfirmed", Fault::CutReply);
    let edit = server.console(
        &format!("PATCH sites/{}", site.key),
        &json!({ "name": "unconfirmed" }),
    );
    assert_eq!(edit.error(), "503 not-saved");
    assert_eq!(server.site_names(), ["shop"]);
    wait_until("the change is gone from Redis", || {
        !other.run_command("export").unwrap().contains("unconfirmed")
    });
    wait_until("no replica has the change", || {
        other.site_names() == ["shop"]
    });
}

#[test]
fn a_backup_moves_sites_from_redis_to_a_folder_and_to_another_redis() {
    let stores = [(); 2].map(|()| Redis::start(LASTING));
    let mut source = replica(&stores[0].url());
    let site = source.make_site("shop");
    source.stop();
    let backup = source.run_command("export").unwrap();
    assert!(
        source
            .run_command("explain 192.0.2.1")
            .unwrap()
            .contains(&site.key)
    );
    for target in [
        replica(&stores[1].url()),
        Server::start(&with_empty_console("")),
    ] {
        assert_eq!(target.ask_on(&site.key).status, 400);
        target.import(&backup, "").unwrap();
        assert_eq!(target.pass_on(&site.key, &site.secret), "success");
    }
}
