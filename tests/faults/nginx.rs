//! deploy/nginx.conf, with its two addresses changed, and with what a site may have beside it.

use std::net::TcpListener;
use std::process::{Child, Command};

use serde_json::json;

use crate::wait_until;
use test_support::{CONSOLE_TOKEN, Connection, SECRET, Server, right_answer, two_sites};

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
            "daemon off; error_log error.log; master_process off; pid nginx.pid; events {{}}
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

    fn assert_no_secret_is_logged(&self, server: &Server) {
        // There is no such file, so this request ends up in both logs, after all earlier ones.
        Connection::to(&self.address).get("/elsewhere");
        for name in ["access.log", "error.log"] {
            let log = || std::fs::read_to_string(server.folder.path().join(name)).unwrap();
            wait_until("the last request is logged", || {
                log().contains("/elsewhere")
            });
            assert!(!log().contains("secret"), "{}", log());
        }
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
    let swollen = json!({ "secret": SECRET, "response": "a".repeat(2_000_000) });
    assert_eq!(
        connection().post("/captcha/verify", &swollen).verdict(),
        "invalid-input-response"
    );
    nginx.assert_no_secret_is_logged(&server);
}

#[test]
fn a_query_that_nginx_refuses_gets_a_verdict_and_is_not_logged() {
    let server = Server::start(&two_sites(""));
    let nginx = Nginx::before(&server, "127.0.0.84", "");
    let ask = |line: String| {
        Connection::to(&nginx.address).ask(format!("{line} HTTP/1.1\r\nHost: a\r\n\r\n"))
    };
    let long = "a".repeat(100_000);
    for (response, elsewhere) in [
        ("a b", 400),
        ("a\x01", 400),
        ("a HTTP/2.0", 505),
        (&long, 414),
    ] {
        for (route, status) in [
            ("GET /captcha/recaptcha/api/siteverify", 200),
            ("POST /captcha/siteverify", 200),
            ("POST /captcha/verify", 200),
            ("GET /captcha/verify", 403),
            ("GET /captcha//verify//", 403),
        ] {
            let reply = ask(format!("{route}?secret=s&response={response}"));
            assert_eq!(reply.status, status, "{route} {response:.20}");
            assert_eq!(
                reply.json()["error-codes"],
                json!(["invalid-input-response"])
            );
        }
        for path in ["/", "/captcha/siteverify/../verify"] {
            assert_eq!(ask(format!("GET {path}?a={response}")).status, elsewhere);
        }
    }
    nginx.assert_no_secret_is_logged(&server);
}

#[test]
fn no_secret_is_logged_while_the_service_is_down() {
    let mut server = Server::start(&two_sites(""));
    let nginx = Nginx::before(&server, "127.0.0.85", "");
    server.stop();
    let reply = Connection::to(&nginx.address).get("/captcha/siteverify?secret=s&response=a");
    assert_eq!(reply.status, 502);
    nginx.assert_no_secret_is_logged(&server);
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
fn the_console_stays_off_the_sites_origin() {
    let server = Server::start(&two_sites(&format!("console_token = '{CONSOLE_TOKEN}'")));
    assert_eq!(Connection::to(&server.address).get("/console").status, 200);
    let nginx = Nginx::before(&server, "127.0.0.86", "");
    for path in ["console", "/console", "%63onsole", "console/api/sites"] {
        let reply = Connection::to(&nginx.address).get(&format!("/captcha/{path}"));
        assert_eq!(reply.status, 404, "{path}");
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
fn by_default_each_visitor_has_a_limit_of_their_own_and_cannot_choose_another() {
    // The visitors are on loopback, and so are trusted like nginx itself.
    let server = Server::start(&two_sites("[limits]\nburst = 1\nper_hour = 1"));
    let nginx = Nginx::before(&server, "127.0.0.79", "");
    let status_from = |source: [u8; 4], forged: &str| {
        let request = format!(
            "POST /captcha/challenge HTTP/1.1\r\nHost: a\r\nX-Forwarded-For: {forged}\r\n\r\n"
        );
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
    assert_eq!(status_from([127, 0, 0, 80], "203.0.113.1"), 200);
    assert_eq!(status_from([127, 0, 0, 80], "203.0.113.2"), 429);
    assert_eq!(status_from([127, 0, 0, 81], "203.0.113.1"), 200);
}
