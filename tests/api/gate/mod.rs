//! The gate, as a proxy asks it.

mod check;
mod commands;
mod form;
mod form_limits;
mod page;
mod passes;
mod policy;

use std::net::{IpAddr, SocketAddr};

use axum::extract::ConnectInfo;
use axum::http::Request;
use serde_json::{Value, json};
use test_support::{CONSOLE_TOKEN, Reply};

use crate::app::TestApp;
use crate::visitor::config;

const PROXY: &str = "10.0.0.1";

/// The gated sites `a` and `b`. `site` and `gate` are keys of `a`.
fn gated(site: &str, gate: &str) -> String {
    let sites = config("", &format!("{site}\n[site.gate]\n{gate}"));
    let sites = sites.strip_suffix("remember = 600").unwrap();
    format!("trusted_proxies = '{PROXY}'\nconsole_token = '{CONSOLE_TOKEN}'\n{sites}gate = {{}}")
}

/// A visitor behind the proxy.
#[derive(Clone)]
struct Client {
    app: TestApp,
    peer: IpAddr,
    key: &'static str,
    headers: Vec<(&'static str, String)>,
}

async fn start(site: &str, gate: &str) -> Client {
    Client::of(TestApp::with(&gated(site, gate)).await)
}

impl Client {
    /// A browser that navigates on https://a.test.
    fn of(app: TestApp) -> Self {
        let headers = [
            ("x-forwarded-for", "192.0.2.1"),
            ("x-forwarded-host", "a.test"),
            ("x-forwarded-proto", "https"),
            ("user-agent", "Mozilla/5.0"),
            ("accept", "text/html,*/*"),
            ("accept-language", "en"),
        ];
        Self {
            app,
            peer: PROXY.parse().unwrap(),
            key: "a",
            headers: headers.map(|(name, value)| (name, value.into())).into(),
        }
    }

    /// An empty value removes the header.
    fn with(&self, name: &'static str, value: &str) -> Self {
        let mut client = self.clone();
        client.headers.retain(|header| header.0 != name);
        client
            .headers
            .extend((!value.is_empty()).then(|| (name, value.into())));
        client
    }

    fn at(&self, key: &'static str) -> Self {
        Self {
            key,
            ..self.clone()
        }
    }

    fn script(&self) -> Self {
        self.with("accept", "*/*")
    }

    async fn send(&self, method: &str, path: &str, body: String) -> Reply {
        let peer = ConnectInfo(SocketAddr::new(self.peer, 4711));
        let mut request = Request::builder().method(method).uri(path).extension(peer);
        for (name, value) in &self.headers {
            request = request.header(*name, value.as_bytes());
        }
        self.app.send(request, body).await
    }

    /// `line` is a method and a URI.
    async fn ask(&self, route: &str, line: &str) -> Reply {
        let (method, uri) = line.split_once(' ').unwrap();
        let mut client = self.with("x-forwarded-method", method);
        client.headers.push(("x-forwarded-uri", uri.into()));
        client
            .send("GET", &format!("/gate/{}/{route}", self.key), String::new())
            .await
    }

    /// `204`, or the status and the reason, as in `401 no-pass`.
    async fn gets(&self, line: &str) -> String {
        let reply = self.ask("check", line).await;
        let reason = reply.header("sudoku-captcha-refusal").split(' ').next();
        format!("{} {}", reply.status, reason.unwrap())
            .trim()
            .into()
    }

    /// How many of these requests are admitted in a row, up to 50.
    async fn admitted(&self, line: &str) -> usize {
        let mut count = 0;
        while count < 50 && self.gets(line).await == "204" {
            count += 1;
        }
        count
    }

    /// Passes whatever challenge a page on this host gets.
    async fn id_on(&self, host: &str) -> String {
        let browser = self
            .app
            .browser("192.0.2.1")
            .with("origin", &format!("https://{host}"));
        let challenge = browser.ask(json!({ "sitekey": self.key })).await.ok();
        browser.answer(&challenge).await.ok()["verification_id"]
            .as_str()
            .unwrap()
            .into()
    }

    async fn redeem(&self, id: &str) -> Reply {
        let body = json!({ "verification_id": id }).to_string();
        self.send("POST", &format!("/gate/{}/pass", self.key), body)
            .await
    }

    /// The same visitor, with the cookie of a new pass.
    async fn passed(&self) -> Self {
        let reply = self.redeem(&self.id_on("a.test").await).await;
        assert_eq!(reply.status, 204, "{reply:?}");
        self.with(
            "cookie",
            reply.header("set-cookie").split(';').next().unwrap(),
        )
    }

    fn cookie(&self) -> &str {
        let found = self.headers.iter().find(|header| header.0 == "cookie");
        &found.unwrap().1
    }

    async fn console(&self, line: &str, body: Value) -> Reply {
        let (method, path) = line.split_once(' ').unwrap();
        let operator = self.with("authorization", &format!("Bearer {CONSOLE_TOKEN}"));
        operator
            .send(method, &format!("/console/api/{path}"), body.to_string())
            .await
    }
}

fn text(reply: &Reply) -> &str {
    str::from_utf8(&reply.body).unwrap()
}
