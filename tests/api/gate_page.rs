//! The gate's page, and its form for visitors without JavaScript.

use std::collections::BTreeSet;
use std::net::SocketAddr;

use axum::extract::ConnectInfo;
use axum::http::Request;
use axum::http::request::Builder;
use futures_util::future::join_all;
use regex_lite::Regex;
use serde_json::{Value, json};
use test_support::{CONSOLE_TOKEN, Reply, SECRET, right_answer};

use crate::app::TestApp;

const FORM: &str = "/gate/forge/form";
const NO_WAIT: &str =
    "[site.limits]\nno_puzzle_wait = 0\nno_puzzle_work = 0.001\nbase_work = 0.001";

/// `site` and `gate` are lines of those tables. Further tables may follow `gate`.
async fn start(site: &str, gate: &str) -> TestApp {
    TestApp::with(&format!(
        "trusted_proxies = ['127.0.0.1']\nconsole_token = {CONSOLE_TOKEN:?}
        [[site]]\nkey = 'forge'\nsecrets = [{SECRET:?}]\nhostnames = ['git.example', 'wiki.example']
        distortion = 'off'\nmode = 'managed'\n{site}\n[site.gate]\n{gate}"
    ))
    .await
}

/// A browser's request, as a proxy passes it on. `client` picks a network of its own.
fn proxied(line: &str, client: u8) -> Builder {
    let (method, path) = line.split_once(' ').unwrap();
    Request::builder()
        .method(method)
        .uri(path)
        .extension(ConnectInfo(SocketAddr::from(([127, 0, 0, 1], 4711))))
        .header("x-forwarded-for", format!("203.0.{client}.1"))
        .header("x-forwarded-host", "git.example")
        .header("x-forwarded-uri", "/secret/path?next=//evil.example")
        .header("user-agent", "Mozilla/5.0")
        .header("accept", "text/html")
}

fn text(reply: &Reply) -> &str {
    str::from_utf8(&reply.body).unwrap()
}

fn all(reply: &Reply, pattern: &str) -> Vec<String> {
    let pattern = Regex::new(pattern).unwrap();
    let found = pattern.captures_iter(text(reply));
    found.map(|groups| groups[1].to_owned()).collect()
}

fn token(form: &Reply) -> String {
    let tokens = all(form, r#"name="token" value="([^"]+)""#);
    tokens.first().unwrap_or_else(|| panic!("{form:?}")).clone()
}

/// As the body of `/answer`.
fn solution(form: &Reply) -> Value {
    let pictures = all(form, r#""(data:image[^"]+)""#);
    let blanks = all(form, r#"<select name="(\d+)""#);
    let blanks = Vec::from_iter(blanks.iter().map(|cell| cell.parse::<u8>().unwrap()));
    right_answer(
        &json!({ "token": token(form), "image": pictures[0], "candidates": pictures[1], "blanks": blanks }),
    )
}

fn filled_in(form: &Reply) -> String {
    let solution = solution(form);
    let cells = solution["solution"].as_object().unwrap().iter();
    cells.fold(format!("token={}", token(form)), |fields, (cell, value)| {
        format!("{fields}&{cell}={value}")
    })
}

#[track_caller]
fn assert_refused(reply: &Reply, status: u16, words: &str) {
    assert_eq!(reply.status, status, "{}", text(reply));
    assert!(text(reply).contains(words), "{}", text(reply));
    assert_eq!(reply.header("set-cookie"), "");
}

impl TestApp {
    async fn page(&self, request: impl FnOnce(Builder) -> Builder) -> Reply {
        self.send(request(proxied("GET /gate/forge/check", 0)), "")
            .await
    }

    async fn submit(&self, client: u8, fields: &str) -> Reply {
        self.send(proxied(&format!("POST {FORM}"), client), fields.to_owned())
            .await
    }

    async fn in_console(&self, list: &str, body: Value) {
        let request = proxied(&format!("POST /console/api/{list}"), 0)
            .header("authorization", format!("Bearer {CONSOLE_TOKEN}"));
        self.send(request, body.to_string()).await.ok();
    }

    #[track_caller]
    fn assert_admits(&self, passed: &Reply) -> impl Future<Output = ()> {
        assert_eq!(
            (passed.status, passed.header("location")),
            (303, "done"),
            "{}",
            text(passed)
        );
        let cookie = passed
            .header("set-cookie")
            .split(';')
            .next()
            .unwrap()
            .to_owned();
        async move {
            assert_eq!(
                self.page(|request| request.header("cookie", cookie))
                    .await
                    .status,
                204
            )
        }
    }
}

#[tokio::test]
async fn the_page_is_strict_uncached_and_free_of_the_url() {
    let app = start("name = '<b>Forge</b>'", "help_url = '/help?a=\"1'").await;
    let (page, form) = (app.page(|request| request).await, app.submit(0, "").await);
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
    let unnamed = start("", "").await.page(|request| request).await;
    assert_eq!(all(&unnamed, "<h1[^>]*>(.*)</h1>"), ["git.example"]);
}

#[tokio::test]
async fn the_page_speaks_every_language_of_the_widget() {
    let app = start("", "").await;
    let folder = |name| format!("{}/static/{name}", env!("CARGO_MANIFEST_DIR"));
    let read =
        |tag: &str| std::fs::read_to_string(format!("{}/{tag}.json", folder("gate/lang"))).unwrap();
    let slots = |json: &str| {
        let pattern = Regex::new(r#""\w+":|\{\w+\}"#).unwrap();
        Vec::from_iter(pattern.find_iter(json).map(|slot| slot.as_str().to_owned()))
    };
    let mut leads = BTreeSet::new();
    for file in std::fs::read_dir(folder("lang")).unwrap() {
        let path = file.unwrap().path();
        let tag = path.file_stem().unwrap().to_str().unwrap();
        assert_eq!(slots(&read(tag)), slots(&read("en")), "{tag}");
        let page = app
            .page(|request| request.header("accept-language", tag))
            .await;
        assert_eq!(all(&page, r#"<html lang="(\S+)""#), [tag]);
        assert!(
            leads.insert(all(&page, r#"<p class="muted">(.+)</p>"#)),
            "{tag}"
        );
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
        let page = app
            .page(|request| request.header("accept-language", header.as_bytes()))
            .await;
        assert!(
            text(&page).contains(&format!("<html lang={expected}")),
            "{header}"
        );
    }
}

#[tokio::test]
async fn only_the_pages_own_frame_or_a_press_draws_a_picture() {
    let app = start("", "").await;
    for (dest, site, is_drawn) in [
        ("iframe", "same-origin", true),
        ("iframe", "cross-site", false),
        ("image", "same-origin", false),
        ("", "", false),
    ] {
        let request = proxied(&format!("GET {FORM}"), 0)
            .header("sec-fetch-dest", dest)
            .header("sec-fetch-site", site);
        assert_eq!(
            text(&app.send(request, "").await).contains("data:image"),
            is_drawn,
            "{dest} {site}"
        );
    }
    let foreign = proxied(&format!("POST {FORM}"), 0).header("origin", "https://evil.example");
    assert_refused(
        &app.send(foreign, "").await,
        403,
        "not set up for this web address",
    );
}

#[tokio::test]
async fn a_token_gets_one_try_and_gives_one_pass() {
    let app = start("", "").await;
    let fields = filled_in(&app.submit(0, "").await);
    let replies = join_all([(); 5].map(|()| app.submit(0, &fields))).await;
    let (passed, others): (Vec<_>, _) = replies.iter().partition(|reply| reply.status == 303);
    assert_eq!((passed.len(), others.len()), (1, 4));
    app.assert_admits(passed[0]).await;

    let form = app.submit(0, "").await;
    let wrong = app
        .submit(0, &format!("token={}&0=9&tile=x", token(&form)))
        .await;
    assert_refused(&wrong, 200, "Not quite");
    assert_refused(&app.submit(0, &filled_in(&form)).await, 200, "Time ran out");
    app.assert_admits(&app.submit(0, &filled_in(&wrong)).await)
        .await;
}

#[tokio::test]
async fn a_challenge_without_work_is_answered_only_by_its_own_form() {
    let app = start("work = 'off'", NO_WAIT).await;
    let (puzzle, wait) = (app.submit(0, "").await, app.submit(0, "method=work").await);
    for answer in [
        solution(&puzzle),
        json!({ "token": token(&wait), "work": [] }),
    ] {
        assert_eq!(app.post("/answer", &answer).await.error(), "410 expired");
    }
    let elsewhere = proxied(&format!("POST {FORM}"), 0).header("x-forwarded-host", "wiki.example");
    assert_refused(
        &app.send(elsewhere, filled_in(&puzzle)).await,
        200,
        "Time ran out",
    );

    // Nor does the form take the widget's token, whose work it would not check.
    let ordinary = app.challenge(json!({ "method": "work" })).await;
    let fields = format!("token={}", ordinary["token"].as_str().unwrap());
    assert_refused(&app.submit(0, &fields).await, 200, "Time ran out");
    app.assert_admits(&app.submit(0, &filled_in(&puzzle)).await)
        .await;
}

#[tokio::test]
async fn a_calm_visitor_or_a_silent_rule_skips_nothing_without_scripts() {
    let app = start(
        "",
        "[[site.rule]]\nranges = '203.0.1.0/24'\nthen = 'silent'",
    )
    .await;
    for client in [0, 1] {
        let request =
            proxied(&format!("POST {FORM}"), client).header("origin", "https://git.example");
        assert!(text(&app.send(request, "method=silent").await).contains("<select"));
    }
}

#[tokio::test]
async fn the_wait_cannot_be_cut_short_and_is_as_long_as_the_work_that_it_replaces() {
    let app = start("", "[site.limits]\nno_puzzle_wait = 0\nno_puzzle_work = 50").await;
    let wait = app.submit(0, "method=work").await;
    assert!(text(&wait).contains("Wait 50 s"));
    let early = app
        .submit(0, &format!("method=work&token={}&ready=0", token(&wait)))
        .await;
    assert_refused(&early, 403, "did not succeed");
}

#[tokio::test]
async fn a_site_without_the_no_puzzle_route_has_no_wait() {
    for (site, is_offered) in [("", true), ("no_puzzle = false", false)] {
        let app = start(site, NO_WAIT).await;
        let page = app.page(|request| request).await;
        assert_eq!(text(&page).contains("without a puzzle"), is_offered);
        assert_eq!(app.submit(0, "method=work").await.status == 200, is_offered);
    }
}

#[tokio::test]
async fn no_script_per_hour_counts_passes_exactly_and_asking_uses_up_none() {
    let app = start("", &format!("no_script_per_hour = 3\n{NO_WAIT}")).await;
    let mut answers = Vec::new();
    for client in 0..5 {
        answers.push(filled_in(&app.submit(client, "").await));
        answers.push(format!(
            "token={}",
            token(&app.submit(client, "method=work").await)
        ));
        let wrong = format!("token={}", token(&app.submit(client, "").await));
        assert_refused(&app.submit(client, &wrong).await, 200, "Not quite");
    }
    let racing = answers.into_iter().map(|fields| {
        let app = app.clone();
        tokio::spawn(async move { app.submit(0, &fields).await })
    });
    let mut passes = 0;
    for reply in join_all(racing).await.into_iter().map(Result::unwrap) {
        match reply.status {
            303 => passes += 1,
            _ => assert_refused(&reply, 429, "as many visitors without JavaScript"),
        }
    }
    assert_eq!(passes, 3);
    assert_refused(
        &app.submit(9, "").await,
        429,
        "as many visitors without JavaScript",
    );
    assert_eq!(app.challenge(json!({})).await["kind"], "sudoku");

    let app = start("", "no_script_per_hour = 0").await;
    assert_refused(&app.page(|request| request).await, 401, "needs JavaScript");
    assert_refused(&app.submit(0, "").await, 403, "needs JavaScript");
}

#[tokio::test]
async fn the_form_counts_against_the_clients_limits_and_cannot_pay_past_them() {
    let limits = "[site.limits]\nburst = 3\nper_hour = 1\ncrowd_factor = 5\nno_puzzle_burst = 1\nno_puzzle_per_hour = 1";
    let app = start("", limits).await;
    assert_eq!(app.submit(0, "method=work").await.status, 200);
    assert_refused(
        &app.submit(0, "method=work").await,
        429,
        "Use the puzzle, or try again in ",
    );
    let widgets = app.send(proxied("POST /challenge", 0), "{}").await;
    assert_eq!((widgets.status, app.submit(0, "").await.status), (200, 200));
    let limited = app.submit(0, "").await;
    assert_refused(&limited, 429, "Reference: ");
    let minutes = limited
        .header("retry-after")
        .parse::<u64>()
        .unwrap()
        .div_ceil(60);
    assert!(text(&limited).contains(&format!("in {minutes} min")));
    assert_eq!(app.submit(1, "").await.status, 200);
}

#[tokio::test]
async fn blocks_min_work_and_under_attack_close_the_form_even_to_open_puzzles() {
    let app = start(
        "",
        "[[site.rule]]\nranges = '203.0.1.0/24'\nthen = 'puzzle'\nmin_work = 5",
    )
    .await;
    assert_refused(&app.submit(1, "").await, 403, "needs JavaScript");

    let [blocked, attacked] = [app.submit(2, "").await, app.submit(3, "").await];
    app.in_console(
        "blocks",
        json!({ "network": "203.0.2.0/24", "seconds": 3600 }),
    )
    .await;
    assert_refused(&app.submit(2, "").await, 403, "does not accept");
    assert_refused(
        &app.submit(3, &filled_in(&blocked)).await,
        403,
        "does not accept",
    );

    app.in_console("attacks", json!({ "seconds": 3600 })).await;
    assert_refused(&app.submit(3, "method=work").await, 403, "needs JavaScript");
    assert_refused(
        &app.submit(3, &filled_in(&attacked)).await,
        403,
        "needs JavaScript",
    );
}

#[tokio::test]
async fn asking_whether_a_pass_is_good_spends_none_of_it() {
    let app = start("", "requests = 1").await;
    let passed = app.submit(0, &filled_in(&app.submit(0, "").await)).await;
    let cookie = passed.header("set-cookie").split(';').next().unwrap();
    let has_pass = async |cookie| {
        let request = proxied("GET /gate/forge/pass", 0).header("cookie", cookie);
        app.send(request, "").await.ok()["has_pass"].clone()
    };
    assert_eq!(
        [
            has_pass("").await,
            has_pass(cookie).await,
            has_pass(cookie).await
        ],
        [false, true, true]
    );
    app.assert_admits(&passed).await;
    assert_eq!(has_pass(cookie).await, false);
}
