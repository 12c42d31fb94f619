//! deploy/nginx.conf, with its two addresses changed, and with what a site may have beside it.

use std::net::TcpListener;
use std::process::{Child, Command};

use serde_json::json;

use crate::wait_until;
use test_support::{Connection, SECRET, Server, right_answer, two_sites};

struct Nginx {
    address: String,
    child: Child,
}

impl Nginx {
    /// `host` is a loopback address that no other test uses, so that a free port stays free.
    fn before(server: &Server, host: &str, site: &str) -> Self {
        let address = TcpListener::bind((host, 0))
            .unwrap()
            .local_addr()
            .unwrap()
            .to_string();
        let snippet = include_str!("../../deploy/nginx.conf")
            .replace("127.0.0.1:8080", &server.address)
            .replace("listen 80;", &format!("listen {address}; {site}"));
        let folders = ["client_body", "proxy", "fastcgi", "uwsgi", "scgi"]
            .map(|name| format!("{name}_temp_path .;"));
        let config = format!(
            "daemon off; master_process off; pid nginx.pid; events {{}}
            http {{ access_log access.log; {} {snippet} }}",
            folders.concat()
        );
        std::fs::write(server.folder.path().join("nginx.conf"), config).unwrap();
        let child = Command::new("nginx")
            .args(["-e", "stderr", "-c", "nginx.conf", "-p"])
            .arg(server.folder.path())
            .spawn()
            .expect("nginx");
        let nginx = Self { address, child };
        wait_until("nginx listens", || {
            Connection::connect(&nginx.address).is_ok()
        });
        nginx
    }
}

impl Drop for Nginx {
    fn drop(&mut self) {
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

#[test]
fn the_whole_flow_works_under_a_sub_path_and_no_secret_is_logged() {
    let server = Server::start(&two_sites(""));
    let nginx = Nginx::before(&server, "127.0.0.78", "");
    let connection = || Connection::to(&nginx.address);
    for path in ["widget.js", "widget/de.json", "recaptcha/api.js", "readyz"] {
        assert_eq!(
            connection().get(&format!("/captcha/{path}")).status,
            200,
            "{path}"
        );
    }
    let answer = right_answer(&connection().post("/captcha/challenge", &json!({})).ok());
    let id = connection().post("/captcha/answer", &answer).ok()["verification_id"].take();
    let verify = |response: &str| {
        let query = format!("secret={}&response={response}", SECRET.replace(' ', "+"));
        connection()
            .get(&format!("/captcha/recaptcha/api/siteverify?{query}"))
            .verdict()
    };
    assert_eq!(verify(id.as_str().unwrap()), "success");
    assert_eq!(verify(id.as_str().unwrap()), "timeout-or-duplicate");

    assert_eq!(verify(&"a".repeat(100_000)), "invalid-input-response");
    let doubled = format!("/captcha//verify//?response={}", "a".repeat(100_000));
    assert_eq!(
        connection().get(&doubled).verdict(),
        "invalid-input-response"
    );
    let swollen = json!({ "secret": SECRET, "response": "a".repeat(2_000_000) });
    assert_eq!(
        connection().post("/captcha/verify", &swollen).verdict(),
        "invalid-input-response"
    );
    assert_eq!(
        connection()
            .get(&format!("/?{}", "a".repeat(10_000)))
            .status,
        414
    );

    connection().get("/elsewhere");
    let log = || std::fs::read_to_string(server.folder.path().join("access.log")).unwrap();
    wait_until("the last request is logged", || {
        log().contains("/elsewhere")
    });
    assert!(!log().contains("secret"));
}

#[test]
fn the_sites_own_rule_for_scripts_does_not_take_the_widget() {
    let server = Server::start(&two_sites(""));
    let site = r"location ~* \.(js|json)$ { return 410; }";
    let nginx = Nginx::before(&server, "127.0.0.82", site);
    let status = |path| Connection::to(&nginx.address).get(path).status;
    assert_eq!(status("/app.js"), 410);
    for path in [
        "/captcha/widget.js",
        "/captcha/widget/de.json",
        "/captcha//recaptcha//api.js",
    ] {
        assert_eq!(status(path), 200, "{path}");
    }
}

#[test]
fn the_sites_cookies_are_not_passed_on() {
    let server = Server::start(&two_sites(""));
    let nginx = Nginx::before(&server, "127.0.0.83", "large_client_header_buffers 4 64k;");
    let cookie = "a".repeat(40_000);
    let status = |address, path| {
        let request = format!("POST {path} HTTP/1.1\r\nHost: a\r\nCookie: a={cookie}\r\n\r\n");
        Connection::to(address).ask(request).status
    };
    assert_eq!(status(&server.address, "/challenge"), 431);
    assert_eq!(status(&nginx.address, "/captcha/challenge"), 200);
}

#[test]
fn a_visitor_cannot_choose_their_address() {
    // nginx connects from 127.0.0.1, so each visitor takes another loopback address.
    let settings = "trusted_proxies = [\"127.0.0.1\"]\n[limits]\ndeny = [\"127.0.0.80\"]";
    let server = Server::start(&two_sites(settings));
    let nginx = Nginx::before(&server, "127.0.0.79", "");
    let request =
        "POST /captcha/challenge HTTP/1.1\r\nHost: a\r\nX-Forwarded-For: 203.0.113.7\r\n\r\n";
    let status_from = |source: [u8; 4]| {
        let socket =
            socket2::Socket::new(socket2::Domain::IPV4, socket2::Type::STREAM, None).unwrap();
        socket
            .bind(&std::net::SocketAddr::from((source, 0)).into())
            .unwrap();
        socket
            .connect(
                &nginx
                    .address
                    .parse::<std::net::SocketAddr>()
                    .unwrap()
                    .into(),
            )
            .unwrap();
        Connection::over(socket.into()).unwrap().ask(request).status
    };
    assert_eq!(status_from([127, 0, 0, 80]), 429);
    assert_eq!(status_from([127, 0, 0, 81]), 200);
}
