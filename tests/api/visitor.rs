//! A visitor with an address and headers of their own.

use std::net::{IpAddr, SocketAddr};

use axum::extract::ConnectInfo;
use axum::http::Request;
use serde_json::{Value, json};
use test_support::{Reply, SECRET, right_answer};

use crate::app::TestApp;

/// So little work that any numbers do it, and no wait.
const NO_COST: &str =
    "[limits]\nbase_work = 0.001\nbusy_work = 0.001\nmax_work = 0.001\nsurge_work = 0.001
    no_puzzle_work = 0.001\nno_puzzle_wait = 0\nno_puzzle_max_wait = 0";

/// The sites `a` and `b`. `top` follows the keys of `[limits]`, and `site` those of `a`.
pub fn config(top: &str, site: &str) -> String {
    let easy = "hostnames = ['a.test', 'b.test']\ndistortion = 'off'\nwork = 'off'";
    format!(
        "{NO_COST}\n{top}
        [[site]]\nkey = 'a'\nsecrets = [{SECRET:?}]\n{easy}\n{site}
        [[site]]\nkey = 'b'\nsecrets = ['the secret of the site b']\n{easy}\nremember = 600"
    )
}

#[derive(Clone)]
pub struct Visitor {
    app: TestApp,
    address: IpAddr,
    headers: Vec<(&'static str, String)>,
}

impl TestApp {
    pub fn browser(&self, address: &str) -> Visitor {
        let bare = Visitor {
            app: self.clone(),
            address: address.parse().unwrap(),
            headers: Vec::new(),
        };
        bare.with("origin", "https://a.test")
            .with("user-agent", "Mozilla/5.0")
    }
}

impl Visitor {
    pub fn without(mut self, name: &str) -> Self {
        self.headers.retain(|header| header.0 != name);
        self
    }

    pub fn with(self, name: &'static str, value: &str) -> Self {
        self.without(name).and(name, value)
    }

    /// Adds a line, even if there is one of that name.
    pub fn and(mut self, name: &'static str, value: &str) -> Self {
        self.headers.push((name, value.into()));
        self
    }

    pub async fn ask(&self, request: Value) -> Reply {
        self.post("/challenge", request).await
    }

    /// `sudoku`, `work` or the error.
    pub async fn gets(&self, request: Value) -> String {
        let reply = self.ask(request).await;
        match reply.status {
            200 => reply.json()["kind"].as_str().unwrap().into(),
            _ => reply.error(),
        }
    }

    pub async fn answer(&self, challenge: &Value) -> Reply {
        let mut answer = match challenge["kind"].as_str() {
            Some("sudoku") => right_answer(challenge),
            _ => json!({ "token": challenge["token"] }),
        };
        let parts = challenge["work"]["parts"].as_u64();
        answer["work"] = json!(parts.map(|parts| vec![0; parts as usize]));
        self.post("/answer", answer).await
    }

    /// Passes on the site `a`. Returns the verdict, and the receipt or `null`.
    pub async fn pass(&self, request: Value) -> (Value, Value) {
        let passed = self.answer(&self.ask(request).await.ok()).await.ok();
        let id = passed["verification_id"].as_str().unwrap();
        (
            self.app.verify(SECRET, id).await.ok(),
            passed["receipt"].clone(),
        )
    }

    pub async fn post(&self, path: &str, body: Value) -> Reply {
        let mut request =
            Request::post(path).extension(ConnectInfo(SocketAddr::new(self.address, 4711)));
        for (name, value) in &self.headers {
            request = request.header(*name, value.as_bytes());
        }
        self.app.send(request, body.to_string()).await
    }
}

/// Sends the request from each visitor at once, and counts those who get this.
pub async fn race(visitors: impl Iterator<Item = Visitor>, request: Value, outcome: &str) -> usize {
    let ask = |visitor: Visitor| {
        let request = request.clone();
        async move { visitor.gets(request).await }
    };
    let results = tokio::task::JoinSet::from_iter(visitors.map(ask))
        .join_all()
        .await;
    results.iter().filter(|&result| result == outcome).count()
}

/// Seconds of work, to a tenth.
pub fn seconds(challenge: &Value) -> f64 {
    let factor = |name| challenge["work"][name].as_f64().unwrap_or(0.0);
    (factor("parts") * factor("difficulty") / 530.0).round() / 10.0
}
