use axum::Router;
use futures_util::future::join_all;
use serde_json::{Value, json};

use crate::app::{TestApp, post};
use test_support::{SECRET, two_sites};

async fn app(settings: &str) -> TestApp {
    TestApp::with(&two_sites(settings)).await
}

fn numbers(list: &Value) -> Vec<u8> {
    serde_json::from_value(list.clone()).unwrap()
}

#[tokio::test]
async fn play_follows_the_demo_unless_it_is_set() {
    let cases = [
        ("", 404, 404),
        ("demo = true", 200, 200),
        ("play = true", 404, 200),
        ("demo = true\nplay = false", 200, 404),
    ];
    for (settings, demo, play) in cases {
        let app = app(settings).await;
        for (paths, status, other_page, other) in [
            (["/", "/demo/main.js"], demo, "play", play),
            (["/play", "/play/new"], play, "demo", demo),
        ] {
            let page = app.get(paths[0]).await;
            assert_eq!(
                (page.status, app.get(paths[1]).await.status),
                (status, status),
                "{settings}"
            );
            let link = format!("<a href=\"{other_page}\"");
            let has_link = String::from_utf8_lossy(&page.body).contains(&link);
            assert_eq!(has_link, status == 200 && other == 200, "{settings}");
        }
    }
}

#[tokio::test]
async fn a_deal_has_the_size_and_level_asked_for_and_no_token() {
    let app = app("play = true").await;
    let cases = [
        ("", 9, [3, 3], 36),
        ("?size=4&level=medium", 4, [2, 2], 8),
        ("?level=easy&size=6&x", 6, [2, 3], 20),
    ];
    for (query, size, shape, count) in cases {
        let deal = app.get(&format!("/play/new{query}")).await.ok();
        let (clues, solution) = (numbers(&deal["clues"]), numbers(&deal["solution"]));
        assert_eq!(
            deal,
            json!({ "size": size, "box": shape, "clues": clues, "solution": solution })
        );
        assert_eq!(solution.len(), size * size);
        assert_eq!(
            clues
                .iter()
                .zip(&solution)
                .filter(|(clue, value)| clue == value)
                .count(),
            count
        );
    }
}

#[tokio::test]
async fn bad_requests_name_the_cause() {
    let app = app("play = true").await;
    let cases = [
        ("size=5", "`size` must be one of 4, 6, 9"),
        ("size=%ff", "`size` must be one of 4, 6, 9"),
        (
            "level=",
            "`level` must be one of easy, medium, hard, expert",
        ),
    ];
    for (query, message) in cases {
        let reply = app.get(&format!("/play/new?{query}")).await;
        assert_eq!(
            (reply.error(), reply.message()),
            ("400 bad-request".into(), message.into())
        );
    }
    assert_eq!(
        app.send(post("/play/new"), "").await.error(),
        "405 method-not-allowed"
    );
    assert_eq!(app.get("/play/missing.js").await.error(), "404 not-found");
}

#[tokio::test]
async fn a_flood_of_deals_is_shed_while_the_captcha_works() {
    let app = app("play = true").await;
    let flood = join_all((0..200).map(|_| app.get("/play/new?size=4")));
    let signup = async { app.verify(SECRET, &app.id().await).await.verdict() };
    let (replies, verdict) = tokio::join!(flood, signup);
    assert_eq!(verdict, "success");

    let (dealt, shed): (Vec<_>, Vec<_>) = replies.iter().partition(|reply| reply.status == 200);
    assert!(dealt.len() >= 8 && !shed.is_empty());
    for reply in shed {
        assert_eq!(
            (reply.error().as_str(), reply.header("retry-after")),
            ("503 unavailable", "1")
        );
    }
    app.get("/play/new").await.ok();
}

#[tokio::test]
async fn both_pages_find_their_files_when_nested_in_another_router() {
    let app = TestApp(Router::new().nest("/a/captcha", app("demo = true").await.0));
    for (asked, shown) in [
        ("?lang=de", "demo?lang=de"),
        ("/demo/", "demo"),
        ("/play/?size=4", "play?size=4"),
    ] {
        let asked = url::Url::parse(&format!("http://host/a/captcha{asked}")).unwrap();
        let redirect = app.get(asked.as_str()).await;
        let address = asked.join(redirect.header("location")).unwrap();
        assert_eq!(address.as_str(), format!("http://host/a/captcha/{shown}"));

        let page = app.get(address.as_str()).await;
        let policy = page.header("content-security-policy");
        assert!(policy.starts_with("default-src 'none'") && !policy.contains("unsafe"));
        let html = String::from_utf8_lossy(&page.body);
        let links: Vec<_> = ["href=\"", "src=\""]
            .iter()
            .flat_map(|start| html.split(start).skip(1))
            .collect();
        assert!(links.len() >= 5);
        for link in links {
            let target = address.join(link.split('"').next().unwrap()).unwrap();
            let is_gated = target.path().ends_with("/demo/gated");
            let status = app.get(target.as_str()).await.status;
            assert_eq!(status, if is_gated { 401 } else { 200 }, "{target}");
        }
    }
}
