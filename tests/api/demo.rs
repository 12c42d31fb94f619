use axum::Router;
use serde_json::{Value, json};
use url::form_urlencoded::Serializer;

use crate::app::{TestApp, post};
use test_support::{OTHER_SECRET, Reply, SECOND_SECRET, SECRET, two_sites};

const READABLE: &str = "demo.sudoku.digits.off";

async fn app() -> TestApp {
    TestApp::with(&two_sites("demo = true\n[limits]\nenabled = false")).await
}

async fn demo_id(app: &TestApp) -> String {
    app.id_for(&app.challenge(json!({ "sitekey": READABLE })).await)
        .await
}

async fn sign_up(app: &TestApp, sitekey: &str, name: &str, id: &str) -> Reply {
    let fields = [
        ("sitekey", sitekey),
        ("name", name),
        ("sudoku-captcha-response", id),
    ];
    let form = Serializer::new(String::new()).extend_pairs(fields).finish();
    app.send(post("/").header("host", "elsewhere.invalid"), form)
        .await
}

fn html(reply: &Reply) -> &str {
    assert_eq!(reply.header("content-type"), "text/html; charset=utf-8");
    std::str::from_utf8(&reply.body).unwrap()
}

/// Every piece of the page that follows `start`, up to the next quote.
fn after<'a>(html: &'a str, start: &str) -> Vec<&'a str> {
    html.split(start)
        .skip(1)
        .map(|rest| rest.split('"').next().unwrap())
        .collect()
}

#[tokio::test]
async fn an_id_signs_up_once() {
    let app = app().await;
    let id = demo_id(&app).await;
    let first = sign_up(&app, READABLE, "", &id).await;
    assert_eq!(first.status, 200);
    assert!(html(&first).contains("&quot;success&quot;: true"));
    assert!(!html(&first).contains("secret=0x"));

    let second = sign_up(&app, READABLE, "", &id).await;
    assert_eq!(second.status, 403);
    assert!(html(&second).contains("timeout-or-duplicate"));
}

#[tokio::test]
async fn a_mailbox_that_is_limited_or_blocked_is_told_why() {
    let list = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&list, "spam.example").unwrap();
    let site = format!("[[site]]\ndeny_email_domains = {:?}", list.path());
    let config = two_sites("demo = true\n[limits]\nemail_per_day = 1\nbase_work = 0.001");
    let app = TestApp::with(&config.replacen("[[site]]", &site, 1)).await;
    for (email, status, words) in [
        ("<b>ann</b>", 200, "email=<b>&lt;b&gt;ann"),
        ("<b>ANN</b>", 403, "Try again tomorrow"),
        ("ann@spam.example", 403, "is not accepted here"),
    ] {
        let id = demo_id(&app).await;
        let form = format!("sitekey={READABLE}&email={email}&sudoku-captcha-response={id}");
        let reply = app.send(post("/"), form).await;
        assert!(
            reply.status == status && html(&reply).contains(words),
            "{reply:?}"
        );
    }
}

#[tokio::test]
async fn a_form_without_a_good_id_is_refused() {
    let app = app().await;
    for (id, code) in [
        ("", "missing-input-response"),
        ("forged", "invalid-input-response"),
    ] {
        let reply = sign_up(&app, READABLE, "", id).await;
        assert!(
            reply.status == 403 && html(&reply).contains(code),
            "{reply:?}"
        );
    }
    assert_eq!(
        sign_up(&app, READABLE, "", &"x".repeat(20_000))
            .await
            .error(),
        "413 too-large"
    );
    assert_eq!(
        app.send(post("/"), vec![0xff, b'=', b'%']).await.error(),
        "400 bad-request"
    );
}

#[tokio::test]
async fn ids_do_not_cross_between_the_demo_and_a_real_site() {
    let app = app().await;
    let from_demo = demo_id(&app).await;
    assert_ne!(app.verify(SECRET, &from_demo).await.verdict(), "success");
    assert_eq!(sign_up(&app, READABLE, "", &from_demo).await.status, 200);

    let real = app.id().await;
    assert_eq!(
        sign_up(&app, "first", "", &real).await.error(),
        "400 bad-request"
    );
    assert_eq!(sign_up(&app, READABLE, "", &real).await.status, 403);
    assert_eq!(app.verify(SECRET, &real).await.verdict(), "success");
}

#[tokio::test]
async fn what_a_visitor_types_stays_text() {
    let app = app().await;
    let typed = "\"'><script>&{{id}}";
    for id in [&demo_id(&app).await, typed] {
        let reply = sign_up(&app, READABLE, typed, id).await;
        assert!(html(&reply).contains("&quot;&#x27;&gt;&lt;script&gt;&amp;{{id}}"));
        assert!(!html(&reply).contains("<script"));
    }
}

#[tokio::test]
async fn every_combination_on_offer_is_a_site() {
    let app = app().await;
    let page = app.get("/").await;
    let offered = |name| after(html(&page), &format!("name=\"{name}\" value=\""));
    let mut combinations = 0;
    for puzzle in offered("puzzle") {
        for symbols in offered("symbols") {
            for distortion in offered("distortion") {
                let sitekey = format!("demo.{puzzle}.{symbols}.{distortion}");
                let challenge = app.challenge(json!({ "sitekey": sitekey })).await;
                assert_eq!(challenge["kind"], puzzle.trim_end_matches('6'));
                combinations += 1;
            }
        }
    }
    assert_eq!(combinations, 36);
}

#[tokio::test]
async fn the_page_has_the_first_sites_key_and_no_configured_secret() {
    let page = app().await.get("/").await;
    assert_eq!(after(html(&page), "data-sitekey=\""), ["first"]);
    assert_eq!(after(html(&page), "data-trial-secrets=\""), ["null"]);
    for secret in [SECRET, SECOND_SECRET, OTHER_SECRET] {
        assert!(!html(&page).contains(&secret.replace('\'', "&#x27;")));
    }
}

#[tokio::test]
async fn with_no_config_the_page_has_the_secrets_of_the_demos_sites() {
    let app = TestApp::with("").await;
    let page = app.get("/").await;
    let secrets = after(html(&page), "data-trial-secrets=\"")[0].replace("&quot;", "\"");
    let secrets: Value = serde_json::from_str(&secrets).unwrap();
    assert_eq!(secrets.as_object().unwrap().len(), 73);
    let secret = secrets[READABLE].as_str().unwrap();
    assert_eq!(
        app.verify(secret, "").await.verdict(),
        "missing-input-response"
    );
}

const BROWSER: &str = "text/html,application/xhtml+xml,application/xml;q=0.9,*/*;q=0.8";

async fn get_as(app: &TestApp, accept: &str, path: &str) -> Reply {
    let request = post(path).method("GET").header("accept", accept);
    app.send(request, "").await
}

#[tokio::test]
async fn with_the_demo_off_only_a_browser_gets_a_page_in_its_place() {
    let app = TestApp::with(&two_sites("")).await;
    for path in ["/", "/demo", "/play"] {
        let page = get_as(&app, BROWSER, path).await;
        assert_eq!(page.status, 404);
        assert!(html(&page).contains("The service is running"));
        for accept in [
            "*/*",
            "application/json",
            "application/json, text/html",
            "text/html;q=0",
            "",
            ";;q=,/",
        ] {
            let reply = get_as(&app, accept, path).await;
            assert_eq!(reply.error(), "404 not-found", "{accept}");
        }
    }
    assert_eq!(
        get_as(&app, BROWSER, "/nothing").await.error(),
        "404 not-found"
    );
    let stale_form = app
        .send(post("/").header("accept", BROWSER), "name=Ada")
        .await;
    assert!(html(&stale_form).contains("The service is running"));
}

#[tokio::test]
async fn that_page_depends_on_no_site_and_on_no_unknown_option() {
    let app = TestApp::with(&two_sites("")).await;
    let other = TestApp::with("demo = false").await;
    assert_eq!(
        html(&get_as(&app, BROWSER, "/?theme=pink&lang=%22%3E").await),
        html(&get_as(&other, BROWSER, "/").await)
    );
}

#[tokio::test]
async fn that_page_suits_an_application_that_nests_or_merges_the_router() {
    let router = TestApp::with(&two_sites("")).await.0;
    let nested = TestApp(Router::new().nest("/captcha", router.clone()));
    let redirect = get_as(&nested, BROWSER, "/captcha?lang=de").await;
    assert_eq!(redirect.header("location"), "./captcha/demo?lang=de");
    let page = get_as(&nested, BROWSER, "/captcha/demo?lang=de").await;
    assert_eq!(after(html(&page), "data-lang=\""), ["de"]);

    let own = Router::new().route("/", axum::routing::get("home"));
    let page = get_as(&TestApp(own.merge(router)), BROWSER, "/").await;
    assert_eq!(page.body, "home".as_bytes());
}

#[tokio::test]
async fn the_gated_page_needs_no_proxy_and_its_pass_runs_out() {
    let app = app().await;
    let browser = |method, path| {
        let request = post(path).method(method).header("host", "localhost:8080");
        request.header("accept", "text/html")
    };
    let id = json!({ "verification_id": demo_id(&app).await }).to_string();
    let passed = app.send(browser("POST", "/gate/demo.gate/pass"), id).await;
    let pass = passed.header("set-cookie").split(';').next().unwrap();
    for (cookie, status) in [
        ("", 401),
        (pass, 200),
        (pass, 200),
        (pass, 200),
        (pass, 401),
    ] {
        let request = browser("GET", "/demo/gated").header("cookie", cookie);
        assert_eq!(app.send(request, "").await.status, status);
    }
    let form = app.send(browser("POST", "/gate/demo.gate/form"), "").await;
    assert!(html(&form).contains("<select"));
    assert_eq!(TestApp::new().await.get("/demo/gated").await.status, 404);
}
