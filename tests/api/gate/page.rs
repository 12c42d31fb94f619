//! The page that a navigation gets in place of the application's.

use std::collections::BTreeSet;

use regex_lite::Regex;

use super::form::all;
use super::{start, text};

#[tokio::test]
async fn the_page_is_strict_uncached_and_free_of_the_url() {
    let client = start("name = '<b>Forge</b>'", "help_url = '/help?a=\"1'").await;
    let page = client.ask("check", "GET /secret?next=//evil.example").await;
    let form = client.submit("").await;
    assert_eq!((page.status, form.status), (401, 200));
    for reply in [&page, &form] {
        assert_eq!(reply.header("cache-control"), "no-store");
        assert_eq!(reply.header("x-robots-tag"), "noindex, nofollow");
        let policy = reply.header("content-security-policy");
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"));
        for name in ["set-cookie", "location", "cross-origin-opener-policy"] {
            assert_eq!(reply.header(name), "");
        }
    }
    assert!(text(&page).contains("&lt;b&gt;Forge") && text(&page).contains("help?a=&quot;1"));
    for absent in ["<b>", "secret", "evil", "data:"] {
        assert!(!text(&page).contains(absent), "{absent}");
    }
    let unnamed = start("", "").await.ask("check", "GET /").await;
    assert_eq!(all(&unnamed, "<h1[^>]*>(.*)</h1>"), ["a.test"]);
}

#[tokio::test]
async fn the_page_speaks_every_language_of_the_widget() {
    let client = start("", "").await;
    let page_in = async |header: &str| {
        let client = client.with("accept-language", header);
        client.ask("check", "GET /").await
    };
    let folder = |name| format!("{}/static/{name}", env!("CARGO_MANIFEST_DIR"));
    let keys_and_placeholders = |tag: &str| {
        let json = std::fs::read_to_string(format!("{}/{tag}.json", folder("gate/lang"))).unwrap();
        let pattern = Regex::new(r#""\w+":|\{\w+\}"#).unwrap();
        Vec::from_iter(
            pattern
                .find_iter(&json)
                .map(|found| found.as_str().to_owned()),
        )
    };
    let mut leads = BTreeSet::new();
    for file in std::fs::read_dir(folder("lang")).unwrap() {
        let path = file.unwrap().path();
        let tag = path.file_stem().unwrap().to_str().unwrap();
        assert_eq!(
            keys_and_placeholders(tag),
            keys_and_placeholders("en"),
            "{tag}"
        );
        let page = page_in(tag).await;
        assert_eq!(all(&page, r#"<html lang="(\S+)""#), [tag]);
        let lead = all(&page, r#"<p class="muted">(.+)</p>"#);
        assert!(leads.insert(lead), "{tag}");
    }
    for (header, expected) in [
        ("pt-BR,en;q=0.5", r#""pt" dir="ltr""#),
        ("en;q=0.2, xx, HE-il;q=0.9", r#""he" dir="rtl""#),
        ("zh-TW,zh;q=0.9", r#""zh-Hant""#),
        ("zh-Hans-HK", r#""zh-Hans""#),
        ("no", r#""nb""#),
        ("de;q=0, *", r#""en""#),
        (&"é;,".repeat(500), r#""en""#),
    ] {
        let expected = format!("<html lang={expected}");
        assert!(text(&page_in(header).await).contains(&expected), "{header}");
    }
}

#[tokio::test]
async fn asking_whether_a_pass_is_good_spends_none_of_it() {
    let stranger = start("", "requests = 1").await;
    let holder = stranger.passed().await;
    for (client, has_pass) in [(&stranger, false), (&holder, true), (&holder, true)] {
        assert_eq!(client.ask("pass", "GET /").await.ok()["has_pass"], has_pass);
    }
    assert_eq!(holder.admitted("GET /").await, 1);
    assert_eq!(holder.ask("pass", "GET /").await.ok()["has_pass"], false);
}

#[tokio::test]
async fn a_pass_that_does_not_admit_its_holder_gives_a_reference_that_names_the_cause() {
    let stranger = start("", "").await;
    let holder = stranger.passed().await;
    for (client, reason) in [
        (&stranger, "cookie-missing"),
        (&holder, "cookie-not-checked"),
    ] {
        let report = client.send("POST", "/gate/a/done", String::new()).await;
        assert_eq!(
            client.reason_of(report.ok()["ref"].as_str().unwrap()).await,
            reason
        );
    }
    let missing = stranger.ask("done", "GET /").await;
    stranger
        .assert_stuck(&missing, 200, "did not get or accept", "cookie-missing")
        .await;
    let unseen = holder.framed().await;
    holder
        .assert_stuck(&unseen, 200, "did not get or accept", "cookie-not-checked")
        .await;
}
