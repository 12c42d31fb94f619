//! The forms in which proxies name a visitor.

use test_support::{Connection, Server, two_sites};

const UNREADABLE: &str = "in which no address can be read";

/// Each client gets one challenge.
fn behind_proxy(header: &str) -> Server {
    Server::start(&two_sites(&format!(
        "trusted_proxies = ['127.0.0.1']\nclient_ip_header = '{header}'\n[limits]\nburst = 1\nper_hour = 1"
    )))
}

fn ask(server: &Server, header: &str) -> u16 {
    let request = format!("POST /challenge HTTP/1.1\r\n{header}\r\n\r\n");
    Connection::to(&server.address).ask(request).status
}

/// The first two values name one visitor, and the third another.
fn assert_tells_apart(header: &str, values: [&str; 3]) {
    let mut server = behind_proxy(header);
    let statuses = values.map(|value| ask(&server, &format!("{header}: {value}")));
    assert_eq!(statuses, [200, 429, 200]);
    assert!(!server.stop().contains(UNREADABLE));
}

#[test]
fn a_visitor_cannot_pose_as_another_through_a_quoted_host() {
    let values = [
        r#"for=203.0.113.7;host="a,for=198.51.100.1;b=""#,
        r#"for=203.0.113.7;host="a,for=198.51.100.2;b=""#,
        r#"for="[2001:db8::1]:443";host="a,b""#,
    ];
    assert_tells_apart("Forwarded", values);
}

#[test]
fn ipv6_visitors_behind_cloudfront_have_limits_of_their_own() {
    let values = [
        "2001:db8:0:0:3:4:5:6:46532",
        "2001:db8::3:4:5:6:443",
        "2001:db8:1:2:3:4:5:6:46532",
    ];
    assert_tells_apart("CloudFront-Viewer-Address", values);
}

#[test]
fn an_unreadable_header_is_pointed_out_once_and_not_quoted() {
    let mut server = behind_proxy("X-Real-IP");
    // This one gets a warning of its own.
    assert_eq!(ask(&server, "Origin: https://example.com"), 200);
    for _ in 0..2 {
        assert_eq!(ask(&server, "X-Real-IP: client 203.0.113.7"), 429);
    }
    let log = server.stop();
    assert_eq!(log.matches(UNREADABLE).count(), 1, "{log}");
    assert!(log.contains("sends no x-real-ip") && !log.contains("client 203"));
}

#[test]
fn a_browser_on_this_machine_is_not_taken_for_a_proxy_that_sends_no_header() {
    let mut trial = Server::start("");
    for host in ["localhost", "127.0.0.1", "[::1]"] {
        assert_eq!(ask(&trial, &format!("Origin: http://{host}:8080")), 200);
    }
    assert!(!trial.stop().contains("sends no"));
}

#[test]
fn a_proxy_on_this_machine_is_trusted_unless_the_list_is_empty() {
    for (settings, second_visitor) in [("", 200), ("trusted_proxies = []", 429)] {
        let server = Server::start(&two_sites(&format!(
            "{settings}\n[limits]\nburst = 1\nper_hour = 1"
        )));
        // The proxy has appended the last address to what the visitor sent.
        let values = ["203.0.113.7", "198.51.100.1, 203.0.113.7", "203.0.113.8"];
        let statuses = values.map(|value| ask(&server, &format!("X-Forwarded-For: {value}")));
        assert_eq!(statuses, [200, 429, second_visitor]);
    }
}
