//! The form for visitors without JavaScript: its puzzle, its wait and its tokens.

use futures_util::future::join_all;
use regex_lite::Regex;
use serde_json::{Value, json};
use test_support::{Reply, right_answer};

use super::{Client, start, text};

/// The first group of each match in the body.
pub fn all(reply: &Reply, pattern: &str) -> Vec<String> {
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

/// The fields that answer a wait, and are wrong for a puzzle.
pub fn left_empty(form: &Reply) -> String {
    format!("token={}", token(form))
}

pub fn filled_in(form: &Reply) -> String {
    let solution = solution(form);
    let cells = solution["solution"].as_object().unwrap().iter();
    cells.fold(left_empty(form), |fields, (cell, value)| {
        format!("{fields}&{cell}={value}")
    })
}

#[track_caller]
pub fn assert_refused(reply: &Reply, status: u16, words: &str) {
    assert_eq!(reply.status, status, "{}", text(reply));
    assert!(text(reply).contains(words), "{}", text(reply));
    assert_eq!(reply.header("set-cookie"), "");
}

impl Client {
    /// The same visitor, in another /24.
    pub fn in_network(&self, number: u8) -> Self {
        self.with("x-forwarded-for", &format!("203.0.{number}.1"))
    }

    pub async fn submit(&self, fields: &str) -> Reply {
        self.send("POST", "/gate/a/form", fields.into()).await
    }

    /// The form, as the page's frame loads it.
    pub async fn framed(&self) -> Reply {
        let client = self
            .with("sec-fetch-dest", "iframe")
            .with("sec-fetch-site", "same-origin");
        client.ask("form", "GET /").await
    }

    pub async fn assert_passed(&self, reply: &Reply) {
        assert_eq!(
            (reply.status, reply.header("location")),
            (303, "done"),
            "{}",
            text(reply)
        );
        let cookie = reply.header("set-cookie").split(';').next().unwrap();
        assert_eq!(self.with("cookie", cookie).gets("GET /").await, "204");
    }

    /// What the operator finds under a reference.
    pub async fn reason_of(&self, reference: &str) -> Value {
        let found = self
            .console(&format!("GET events?ref={reference}"), Value::Null)
            .await;
        found.ok()["events"][0]["reason"].clone()
    }

    /// The visitor reads `words` and a reference, under which the operator finds `reason`.
    pub async fn assert_stuck(&self, reply: &Reply, status: u16, words: &str, reason: &str) {
        assert_refused(reply, status, words);
        let references = all(reply, r"Reference: (\w{8})");
        assert_eq!(self.reason_of(&references[0]).await, reason);
    }
}

#[tokio::test]
async fn only_the_pages_own_frame_or_a_press_draws_a_picture() {
    let client = start("", "").await;
    assert!(text(&client.framed().await).contains("data:image"));
    for (dest, site) in [("iframe", "cross-site"), ("image", "same-origin"), ("", "")] {
        let client = client
            .with("sec-fetch-dest", dest)
            .with("sec-fetch-site", site);
        let form = client.ask("form", "GET /").await;
        assert!(
            form.status == 200 && !text(&form).contains("data:image"),
            "{dest} {site}"
        );
    }
    let foreign = client
        .with("origin", "https://evil.example")
        .submit("")
        .await;
    client
        .assert_stuck(
            &foreign,
            403,
            "not set up for this web address",
            "origin-not-allowed",
        )
        .await;
}

#[tokio::test]
async fn a_token_gets_one_try_and_gives_one_pass() {
    let client = start("", "").await;
    let fields = filled_in(&client.submit("").await);
    let replies = join_all([(); 5].map(|()| client.submit(&fields))).await;
    let passed = Vec::from_iter(replies.iter().filter(|reply| reply.status == 303));
    assert_eq!(passed.len(), 1);
    client.assert_passed(passed[0]).await;

    let form = client.submit("").await;
    let wrong = client
        .submit(&format!("{}&0=9&tile=x", left_empty(&form)))
        .await;
    assert_refused(&wrong, 200, "Not quite");
    assert_refused(&client.submit(&filled_in(&form)).await, 200, "Time ran out");
    client
        .assert_passed(&client.submit(&filled_in(&wrong)).await)
        .await;
}

#[tokio::test]
async fn a_challenge_without_work_is_answered_only_by_its_own_form() {
    let client = start("", "").await;
    let (puzzle, wait) = (client.submit("").await, client.submit("method=work").await);
    for answer in [
        solution(&puzzle),
        json!({ "token": token(&wait), "work": [] }),
    ] {
        assert_eq!(
            client.app.post("/answer", &answer).await.error(),
            "410 expired"
        );
    }
    let fields = filled_in(&puzzle);
    let on_other_host = client
        .with("x-forwarded-host", "b.test")
        .submit(&fields)
        .await;
    assert_refused(&on_other_host, 200, "Time ran out");
    let on_other_site = client.send("POST", "/gate/b/form", fields.clone()).await;
    assert_refused(&on_other_site, 200, "Time ran out");

    // Nor does the form take the widget's token, whose work it would not check.
    let ordinary = client.app.challenge(json!({ "method": "work" })).await;
    let taken = client
        .submit(&format!("token={}", ordinary["token"].as_str().unwrap()))
        .await;
    assert_refused(&taken, 200, "Time ran out");
    client.assert_passed(&client.submit(&fields).await).await;
}

#[tokio::test]
async fn a_calm_visitor_or_a_silent_rule_skips_nothing_without_scripts() {
    let rule = "[[site.rule]]\nranges = '203.0.1.0/24'\nthen = 'silent'";
    let client = start("mode = 'managed'", rule)
        .await
        .with("origin", "https://a.test");
    for client in [client.in_network(0), client.in_network(1)] {
        assert!(text(&client.submit("method=silent").await).contains("<select"));
        let with_script = client.send("POST", "/challenge", "{}".into()).await;
        assert_eq!(with_script.ok()["kind"], "work");
    }
}

#[tokio::test]
async fn the_wait_cannot_be_cut_short_and_is_as_long_as_the_work_that_it_replaces() {
    let client = start("", "[site.limits]\nno_puzzle_work = 100\nmax_work = 100").await;
    let wait = client.submit("method=work").await;
    assert!(text(&wait).contains("Wait 100 s"));
    let early = client
        .submit(&format!("method=work&{}&ready=0", left_empty(&wait)))
        .await;
    client
        .assert_stuck(&early, 403, "did not succeed", "too-early")
        .await;
}

#[tokio::test]
async fn an_early_press_repeats_its_token_as_text() {
    let fields = format!("token=%22%3E%3Cb%3E&ready={}", u64::MAX);
    let wait = start("", "").await.submit(&fields).await;
    assert_eq!(token(&wait), "&quot;&gt;&lt;b&gt;");
}

#[tokio::test]
async fn a_site_without_the_no_puzzle_route_has_no_wait() {
    for (site, is_offered) in [("", true), ("no_puzzle = false", false)] {
        let client = start(site, "").await;
        let page = client.ask("check", "GET /").await;
        assert_eq!(text(&page).contains("without a puzzle"), is_offered);
        assert_eq!(client.submit("method=work").await.status == 200, is_offered);
    }
}
