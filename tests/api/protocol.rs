//! Requests that fail before they reach a route, or come close to it.

use serde_json::{Value, json};

use test_support::{Connection, SECRET, Server, right_answer, two_sites};

/// Each request goes over a new connection, and over one that has been used.
fn connections(server: &Server) -> [Connection; 2] {
    let mut used = Connection::to(&server.address);
    used.get("/healthz");
    used.post("/challenge", &json!({})).ok();
    [Connection::to(&server.address), used]
}

#[test]
fn a_head_that_cannot_be_parsed_gets_the_envelope() {
    let server = Server::start(&two_sites(""));
    let long = "a".repeat(100_000);
    for (head, expected) in [
        ("\x16\x03\x01 is how TLS begins".into(), "400 bad-request"),
        ("GET /healthz HTTP/9.9".into(), "400 bad-request"),
        ("GET /<healthz>?<> HTTP/1.1".into(), "400 bad-request"),
        (
            "POST /answer HTTP/1.1\r\nContent-Length: many".into(),
            "400 bad-request",
        ),
        (format!("GET /healthz?{long} HTTP/1.1"), "414 too-large"),
        (format!("GET /verify-not?{long} HTTP/1.1"), "414 too-large"),
        (
            format!("POST /challenge HTTP/1.1\r\nCookie: {long}"),
            "431 too-large",
        ),
        (
            format!("GET / HTTP/1.1{}", "\r\nA: b".repeat(101)),
            "431 too-large",
        ),
    ] {
        for mut connection in connections(&server) {
            let reply = connection.ask(format!("{head}\r\n\r\n"));
            assert_eq!(reply.error(), expected, "{head:.40}");
            assert_eq!(reply.header("access-control-allow-origin"), "*");
            assert_eq!(reply.header("cache-control"), "no-store");
            assert!(connection.reply().is_none());
        }
    }
}

#[test]
fn whatever_a_visitor_puts_in_a_verify_query_gets_a_verdict() {
    let mut server = Server::start(&two_sites("[limits]\nenabled = false"));
    let secret = SECRET.replace(' ', "+");
    // The line alone fits into 32 KiB at the second length, but not with its headers.
    let swollen = [20_000, 32_650, 70_000, 8_000_000].map(|length| "a".repeat(length));
    let unescaped = ["a b", "<a>", "\0"].map(String::from);
    for (start, status) in [
        ("GET /verify", 403),
        ("POST /verify", 200),
        ("POST //siteverify", 200),
        ("GET /recaptcha/api/siteverify/", 200),
    ] {
        for response in swollen.iter().chain(&unescaped) {
            for mut connection in connections(&server) {
                let headers = format!("User-Agent: {}\r\n", "a".repeat(200));
                let reply = connection.ask(format!(
                    "{start}?secret={secret}&response={response} HTTP/1.1\r\n{headers}\r\n"
                ));
                assert_eq!(reply.status, status);
                assert_eq!(
                    serde_json::from_slice::<Value>(&reply.body).unwrap(),
                    json!({ "success": false, "error-codes": ["invalid-input-response"] })
                );
            }
        }
    }
    let malformed =
        Connection::to(&server.address).ask("POST /verify HTTP/1.1\r\nno colon\r\n\r\n");
    assert_eq!(malformed.verdict(), "bad-request");
    assert!(!server.stop().contains(&secret));
}

#[test]
fn a_sites_cookies_and_login_are_neither_in_the_way_nor_logged() {
    let mut server = Server::start(&two_sites("log_level = 'debug'"));
    let cookies = "canary=sésame; ".repeat(1500);
    let headers = format!(
        "Cookie: {cookies}\r\nAuthorization: Bearer canary{}\r\n",
        "a".repeat(6000)
    );
    let post = |path: &str, body: &Value| -> Value {
        let line = format!("POST {path}");
        let reply = Server::exchange(&server.address, &line, &headers, &body.to_string());
        serde_json::from_str(&reply).unwrap()
    };
    let answer = right_answer(&post("/challenge", &json!({})));
    assert_eq!(post("/status", &post("/answer", &answer))["live"], true);
    assert_eq!(post("/answer", &answer)["error"]["code"], "expired");
    let script = format!("GET /widget.js HTTP/1.1\r\n{headers}\r\n");
    assert_eq!(Connection::to(&server.address).ask(script).status, 200);
    let too_much = format!("POST /status HTTP/1.1\r\n{headers}{headers}\r\n");
    assert_eq!(
        Connection::to(&server.address).ask(too_much).error(),
        "431 too-large"
    );

    let log = server.stop();
    assert!(
        log.contains("too-large") && !log.contains("canary"),
        "{log}"
    );
}

#[test]
fn pipelined_requests_are_answered_in_order_up_to_a_malformed_one() {
    let server = Server::start(&two_sites(""));
    let mut connection = Connection::to(&server.address);
    connection
        .send("GET /healthz HTTP/1.1\r\n\r\nGET /nothing HTTP/1.1\r\n\r\n?\r\n\r\n")
        .unwrap();
    assert_eq!(connection.reply().unwrap().status, 200);
    assert_eq!(connection.reply().unwrap().error(), "404 not-found");
    assert_eq!(connection.reply().unwrap().error(), "400 bad-request");
}
