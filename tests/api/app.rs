//! Drives the real router without a socket.

use std::net::SocketAddr;

use axum::Router;
use axum::body::Body;
use axum::extract::ConnectInfo;
use axum::http::Request;
use axum::http::request::Builder;
use serde_json::{Value, json};
use sudoku_captcha::Captcha;
use tower::ServiceExt;

use test_support::{Reply, right_answer, two_sites};

#[derive(Clone)]
pub struct TestApp(pub Router);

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

    /// With the same idempotency key each time.
    pub async fn verify_with_key(&self, secret: &str, id: &str) -> Reply {
        let request = post("/verify").header("idempotency-key", "1".repeat(32));
        self.send(
            request,
            json!({ "secret": secret, "response": id }).to_string(),
        )
        .await
    }

    pub async fn verify(&self, secret: &str, id: &str) -> Reply {
        self.post("/verify", &json!({ "secret": secret, "response": id }))
            .await
    }
}
