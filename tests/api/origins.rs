//! Pages with no hostname, and what a refused page is told.

use serde_json::json;

use crate::app::{TestApp, post};
use test_support::{Reply, SECRET, Server, two_sites};

/// The first site has these in place of `example.com`.
fn listing(hostnames: &str, settings: &str) -> String {
    two_sites(settings).replace("\"example.com\"", hostnames)
}

async fn ask(app: &TestApp, sitekey: &str, origin: &str) -> Reply {
    let request = post("/challenge").header("origin", origin);
    app.send(request, json!({ "sitekey": sitekey }).to_string())
        .await
}

#[tokio::test]
async fn null_admits_opaque_origins_to_its_own_site_and_nothing_else() {
    let app = TestApp::with(&listing("'null'", "demo = true")).await;
    // The last is a host of that name, which is all that the entry once admitted.
    for origin in ["null", "file://", "app://.", "http://null"] {
        let reply = ask(&app, "first", origin).await;
        assert_eq!(reply.header("access-control-allow-origin"), "*");
        assert_eq!(reply.header("access-control-allow-credentials"), "");
        let id = app.id_for(&reply.ok()).await;
        assert_eq!(app.verify(SECRET, &id).await.ok()["hostname"], "null");
    }
    let demo = "demo.sudoku.digits.off";
    ask(&app, demo, "https://example.com").await.ok();
    for (sitekey, origin) in [
        ("other", "null"),
        (demo, "null"),
        ("first", "https://example.com"),
        ("first", "https://a.null"),
        ("first", "nonsense"),
        ("first", ""),
    ] {
        let reply = ask(&app, sitekey, origin).await;
        assert_eq!(
            reply.error(),
            "403 origin-not-allowed",
            "{sitekey} {origin}"
        );
    }
}

#[tokio::test]
async fn a_refused_page_is_told_what_to_add_and_only_of_its_own_relatives() {
    let hostnames = "'a.test', 'www.b.test', '*.c.test', 'hidden.a.test', 'hidden.d.test'";
    let app = TestApp::with(&listing(hostnames, "")).await;
    for (origin, advice) in [
        (
            "https://www.a.test",
            "'a.test' does not cover its subdomains, so add 'www.a.test' to hostnames, or '*.a.test'",
        ),
        (
            "https://x.y.a.test:8443",
            "add 'x.y.a.test' to hostnames, or '*.a.test'",
        ),
        (
            "https://b.test",
            "'www.b.test' does not cover its parent, so add 'b.test'",
        ),
        (
            "https://c.test",
            "'*.c.test' does not cover its parent, so add 'c.test'",
        ),
        ("https://d.test", "if the page is yours, add 'd.test'"),
        (
            "https://shop.d.test",
            "if the page is yours, add 'shop.d.test'",
        ),
        ("https://nota.test", "if the page is yours, add 'nota.test'"),
        ("null", "add 'null' to hostnames, which lets any page"),
        ("https://<b>'.a.test", "names no host"),
    ] {
        let message = ask(&app, "first", origin).await.message();
        assert!(message.contains(advice), "{origin}: {message}");
        assert!(
            !message.contains("hidden") && !message.contains('<'),
            "{message}"
        );
    }
}

#[test]
fn the_log_says_what_to_add_for_a_relative_and_not_for_a_stranger() {
    let mut server = Server::start(&two_sites(""));
    for origin in ["https://www.example.com", "https://stranger.test"] {
        Server::exchange(
            &server.address,
            "POST /challenge",
            &format!("Origin: {origin}\r\n"),
            "",
        );
    }
    let log = server.stop();
    let line = |hostname| log.lines().find(|line| line.contains(hostname)).unwrap();
    assert!(
        line("www.example.com").contains("add 'www.example.com' to hostnames"),
        "{log}"
    );
    assert!(!line("stranger.test").contains("hint"), "{log}");
}

#[test]
fn new_site_writes_null_and_check_warns_of_it() {
    let folder = tempfile::TempDir::new().unwrap();
    let run = |arguments: &[&str]| {
        test_support::command(&folder)
            .args(arguments)
            .output()
            .unwrap()
    };
    let site = run(&["new-site", "example.com", "null"]).stdout;
    std::fs::write(folder.path().join("captcha.toml"), site).unwrap();
    let check = run(&["check", "--config", "captcha.toml"]);
    assert!(check.status.success());
    assert!(String::from_utf8_lossy(&check.stdout).contains("hostnames: example.com, null"));
    assert!(String::from_utf8_lossy(&check.stderr).contains("any page can use"));
}
