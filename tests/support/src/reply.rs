//! An HTTP reply, with assertions about its form.

use axum::body::Bytes;
use axum::http::HeaderMap;
use serde_json::Value;

#[derive(Debug)]
pub struct Reply {
    pub status: u16,
    pub headers: HeaderMap,
    pub body: Bytes,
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
        let codes = reply
            .get("error-codes")
            .cloned()
            .map(serde_json::from_value);
        let codes: Vec<String> = codes.transpose().unwrap().unwrap_or_default();
        assert_eq!(reply["success"], codes.is_empty());
        if codes.is_empty() {
            "success".into()
        } else {
            codes.join(" ")
        }
    }
}
