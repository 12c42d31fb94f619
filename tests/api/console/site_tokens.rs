//! A site's token sees and changes that site, and nothing else.

use serde_json::{Value, json};
use test_support::{MadeSite, Reply, SECRET, Server, text, with_empty_console};

use super::{pick, reference};

/// Opening another route to sites means adding it here, with a body that it accepts.
fn open_routes() -> Value {
    json!({
        "GET session": {}, "GET sites": {}, "GET sites/{key}": {}, "GET changes": {},
        "GET setup": {}, "GET summary": {}, "GET events": {}, "GET daily": {}, "GET daily.csv": {},
        "GET blocks": {}, "GET allowances": {}, "GET attacks": {},
        "PATCH sites/{key}": { "remember": 5 },
        "POST sites/{key}/secrets": { "grace_seconds": 60 },
        "POST preview": { "distortion": "off" },
        "POST explain": { "address": "198.51.100.9" },
        "POST blocks": { "network": "192.0.2.0/24", "seconds": 60 },
        "POST allowances": { "network": "10.1.0.0/24", "people": 5, "seconds": 60 },
        "POST attacks": { "seconds": 60 },
        "DELETE blocks/{id}": {}, "DELETE allowances/{id}": {}, "DELETE attacks/{id}": {},
    })
}

struct Shared {
    server: Server,
    own: MadeSite,
    other: MadeSite,
    token: String,
}

impl Shared {
    /// All that the token must not learn has the word `private` in it.
    fn start() -> Self {
        let config = with_empty_console("test_keys = true\ndata_dir = 'private-folder'")
            + &format!(
                "[[rule]]\nname = 'private-rule'\nranges = '198.51.100.0/24'\nthen = 'block'
                [[site]]\nkey = 'private-key'\nsecrets = [{SECRET:?}]\nhostnames = ['null']"
            );
        let server = Server::start(&config);
        let [own, other] = ["own", "private"].map(|name| server.make_site(name));
        let (token, _) = server.make_token(&own.key, "Ann");
        server.make_token(&own.key, "private colleague");
        Self {
            server,
            own,
            other,
            token,
        }
    }

    fn ask(&self, line: &str, body: &Value) -> Reply {
        self.server.console_as(&self.token, line, body)
    }

    fn visit(&self, address: &str, site: &MadeSite) -> Reply {
        self.server.post_from(
            address,
            "/challenge",
            &json!({ "sitekey": site.key, "method": "work" }),
        )
    }
}

#[test]
fn every_route_is_closed_to_a_sites_token_or_confined_to_its_site() {
    let shared = Shared::start();
    let Shared {
        server, own, other, ..
    } = &shared;
    let open = open_routes();
    server.pass_on(&other.key, &other.secret);
    server.pass_on(&other.key, "a wrong secret");
    server.pass_on(&own.key, &own.secret);
    shared.visit("198.51.100.9", own);
    let mut others_ids = Vec::new();
    for list in ["blocks", "allowances", "attacks"] {
        for site in [json!(other.key), Value::Null] {
            let mut rule = open[format!("POST {list}")].clone();
            rule["site"] = site;
            others_ids.push(text(
                &server.console(&format!("POST {list}"), &rule).ok()["id"],
            ));
        }
    }
    let before = [
        format!("sites/{}", other.key),
        format!("changes?site={}", other.key),
    ]
    .map(|path| (server.read_console(&path), path));
    let forbidden = shared.ask("POST sites", &json!({}));
    assert_eq!(forbidden.error(), "403 forbidden");
    let assert_forbidden = |line: &str, body: &Value| {
        let reply = shared.ask(line, body);
        assert_eq!(
            (reply.status, &reply.body),
            (403, &forbidden.body),
            "{line} {body}"
        );
    };

    let routes = server.read_console("session")["routes"]
        .as_array()
        .unwrap()
        .clone();
    let mut last_id = String::from("0");
    for route in routes.iter().map(text) {
        let line = |key: &str, id: &str| route.replace("{key}", key).replace("{id}", id);
        assert_eq!(
            server
                .console_as("wrong", &line(&own.key, "0"), &json!({}))
                .status,
            401,
            "{route}"
        );
        let body = open.get(&route).cloned();
        for key in [&other.key, "private-key", "no-such-site", "demo.*"] {
            match &body {
                Some(_) if route.contains("{id}") => {
                    for id in others_ids.iter().map(String::as_str).chain(["0"]) {
                        assert_forbidden(&line(key, id), &json!({}));
                    }
                    break;
                }
                Some(body) if !route.contains("{key}") => {
                    let mut body = body.clone();
                    body["site"] = key.into();
                    assert_forbidden(&format!("{route}?site={key}"), &json!({}));
                    if route.starts_with("POST") && route != "POST preview" {
                        assert_forbidden(&route, &body);
                    }
                }
                _ => assert_forbidden(&line(key, "0"), body.as_ref().unwrap_or(&json!({}))),
            }
        }
        let Some(body) = body else {
            assert_forbidden(&line(&own.key, "0"), &json!({ "name": "mine" }));
            continue;
        };
        let reply = shared.ask(&line(&own.key, &last_id), &body);
        assert_eq!(reply.status, 200, "{route}: {reply:?}");
        let shown = String::from_utf8_lossy(&reply.body);
        let mut hidden = ["private", "[limits]", "test_keys", "\"disk\"", &other.key]
            .into_iter()
            .chain(others_ids.iter().map(String::as_str));
        assert_eq!(
            hidden.find(|word| shown.contains(word)),
            None,
            "{route}: {shown}"
        );
        if route.starts_with("POST") && body.get("seconds").is_some() {
            assert_eq!(reply.json()["site"], own.key);
            last_id = text(&reply.json()["id"]);
        }
    }
    let mut listed = shared.ask("GET session", &json!({})).ok()["routes"]
        .as_array()
        .unwrap()
        .clone();
    listed.sort_by_key(text);
    assert_eq!(
        listed,
        Vec::from_iter(open.as_object().unwrap().keys().map(String::as_str))
    );
    for (value, path) in before {
        assert_eq!(server.read_console(&path), value);
    }
    let summary = shared.ask("GET summary", &json!({})).ok();
    assert_eq!(
        pick(&summary, "passed verified refused rules"),
        json!([1, 1, 1, []])
    );
    assert_eq!(server.read_console("summary")["passed"], 3);
}

#[test]
fn the_reference_of_another_sites_refusal_is_like_one_that_does_not_exist() {
    let shared = Shared::start();
    let [own, other] =
        [&shared.own, &shared.other].map(|site| reference(&shared.visit("198.51.100.9", site)));
    let of_no_site = reference(&shared.server.ask_on("no-such-site"));
    let answers = |reference: &str| {
        let allowance = json!({ "ref": reference, "people": 5, "seconds": 60 });
        [
            shared.ask(&format!("GET events?ref={reference}"), &json!({})),
            shared.ask("POST allowances", &allowance),
        ]
        .map(|reply| reply.json())
    };
    assert_eq!(
        [answers(&other), answers(&of_no_site)],
        [answers("00000000"), answers("00000000")]
    );
    let [events, allowance] = answers(&own);
    assert_eq!(
        pick(&events["events"], "reason rule"),
        json!([["blocked", null]])
    );
    assert_eq!(allowance["network"], "198.51.100.0/24");
}

#[test]
fn a_sites_blocks_hold_for_it_alone_and_its_changes_are_bounded() {
    let shared = Shared::start();
    let block = |number: u8| json!({ "network": format!("10.0.{number}.0/24"), "seconds": 600 });
    for number in 0..100 {
        shared.ask("POST blocks", &block(number)).ok();
    }
    assert!(
        shared
            .ask("POST blocks", &block(100))
            .message()
            .contains("has 100 blocks")
    );
    shared.ask("POST blocks", &block(7)).ok();
    assert_eq!(
        [&shared.own, &shared.other].map(|site| shared.visit("10.0.7.1", site).status),
        [403, 200]
    );
    shared.server.console("POST blocks", &block(100)).ok();

    let refused = (0..1000)
        .map(|_| shared.ask("POST blocks", &json!({})))
        .find(|reply| reply.status != 400);
    assert_eq!(refused.unwrap().error(), "429 rate-limited");
    shared.ask("GET blocks", &json!({})).ok();
    let (others_token, _) = shared.server.make_token(&shared.other.key, "Bob");
    shared
        .server
        .console_as(&others_token, "POST blocks", &block(0))
        .ok();
}

#[test]
fn a_wide_range_does_not_reveal_what_the_operator_blocks_in_it() {
    let shared = Shared::start();
    let kinds = |address: &str| {
        let reply = shared.ask("POST explain", &json!({ "address": address }));
        pick(&reply.ok()["blocked_by"], "kind")
    };
    assert_eq!(kinds("198.51.100.0/24"), json!([["operator"]]));
    assert_eq!(kinds("198.0.0.0/8"), json!([]));
}
