//! Drives the real router without a socket.

use std::net::SocketAddr;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::extract::ConnectInfo;
use axum::http::request::Builder;
use axum::http::{HeaderMap, Request};
use serde_json::{Value, json};
use sudoku_captcha::Captcha;
use tower::ServiceExt;

use super::{right_answer, two_sites};

#[derive(Clone)]
pub struct TestApp(pub Router);

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
}

pub fn post(path: &str) -> Builder {
    Request::post(path).extension(ConnectInfo(SocketAddr::from(([192, 0, 2, 1], 4711))))
}

impl TestApp {
    /// [`two_sites`], with no limits.
    pub async fn new() -> Self {
        Self::with(&two_sites("[limits]\nenabled = false")).await
    }

    pub async fn with(config: &str) -> Self {
        Self(Captcha::from_toml(config).await.unwrap().router())
    }

    pub async fn send(&self, request: Builder, body: impl Into<Body>) -> Reply {
        let response = self
            .0
            .clone()
            .oneshot(request.body(body.into()).unwrap())
            .await
            .unwrap();
        let (head, body) = response.into_parts();
        let body = axum::body::to_bytes(body, usize::MAX).await.unwrap();
        Reply {
            status: head.status.as_u16(),
            headers: head.headers,
            body,
        }
    }

    pub async fn get(&self, path: &str) -> Reply {
        self.send(post(path).method("GET"), "").await
    }

    pub async fn post(&self, path: &str, body: &Value) -> Reply {
        self.send(
            post(path).header("content-type", "application/json"),
            body.to_string(),
        )
        .await
    }

    pub async fn challenge(&self, request: Value) -> Value {
        self.post("/challenge", &request).await.ok()
    }

    pub async fn id_for(&self, challenge: &Value) -> String {
        self.post("/answer", &right_answer(challenge)).await.ok()["verification_id"]
            .as_str()
            .unwrap()
            .into()
    }

    /// A fresh id of the first site.
    pub async fn id(&self) -> String {
        self.id_for(&self.challenge(json!({})).await).await
    }

    pub async fn verify(&self, secret: &str, id: &str) -> Reply {
        self.post("/verify", &json!({ "secret": secret, "response": id }))
            .await
    }
}

impl Reply {
    pub fn header(&self, name: &str) -> &str {
        self.headers
            .get(name)
            .map_or("", |value| value.to_str().unwrap())
    }

    pub fn json(&self) -> Value {
        assert_eq!(self.header("content-type"), "application/json", "{self:?}");
        serde_json::from_slice(&self.body).unwrap()
    }

    pub fn ok(&self) -> Value {
        assert_eq!(self.status, 200, "{self:?}");
        self.json()
    }

    /// The status and the envelope's code, such as `410 expired`.
    pub fn error(&self) -> String {
        assert!(!self.message().is_empty());
        format!(
            "{} {}",
            self.status,
            self.json()["error"]["code"].as_str().unwrap()
        )
    }

    pub fn message(&self) -> String {
        self.json()["error"]["message"]
            .as_str()
            .unwrap_or_else(|| panic!("no envelope: {self:?}"))
            .into()
    }

    /// `success`, or the error codes of a verify reply.
    pub fn verdict(&self) -> String {
        let reply = self.ok();
        let codes: Vec<String> = serde_json::from_value(reply["error-codes"].clone()).unwrap();
        assert_eq!(reply["success"], codes.is_empty());
        if codes.is_empty() {
            "success".into()
        } else {
            codes.join(" ")
        }
    }
}
