//! Sends the requests of a recording again, in their order.

use std::collections::BTreeMap;
use std::net::TcpListener;

use serde::Deserialize;
use serde_json::Value;
use test_support::{Reply, Server};

use crate::corrections;
use crate::support::{json_lines, request, text};

#[derive(Debug, Deserialize)]
pub struct Exchange {
    /// A method and a path.
    pub request: String,
    headers: Vec<String>,
    pub body: String,
    pub reply: RecordedReply,
}

#[derive(Debug, Deserialize)]
pub struct RecordedReply {
    pub status: u16,
    pub headers: BTreeMap<String, String>,
    pub json: Option<Value>,
    pub text: Option<String>,
}

pub struct Replay {
    pub server: Server,
    /// Each with today's reply.
    pub exchanges: Vec<(Exchange, Reply)>,
}

impl Replay {
    pub fn of(recording: &str) -> Self {
        Self::with_settings(recording, "")
    }

    /// Its store accepts connections and never answers.
    pub fn of_store_down() -> (Self, TcpListener) {
        let store = TcpListener::bind("127.0.0.1:0").unwrap();
        let address = store.local_addr().unwrap();
        let settings = format!("store = 'redis://{address}'\nredis.timeout = 0.01\n");
        (Self::with_settings("store-down", &settings), store)
    }

    fn with_settings(recording: &str, settings: &str) -> Self {
        let server = Server::start(&format!("{settings}{}", text("replies/config.toml")));
        let mut values = BTreeMap::from([("$padding", "a".repeat(40_000))]);
        let mut exchanges = Vec::new();
        let mut recorded = json_lines(&format!("replies/{recording}.jsonl"));
        corrections::apply(&mut recorded);
        for exchange in recorded {
            let fill = |text: &String| {
                let pairs = values.iter();
                pairs.fold(text.clone(), |text, (name, value)| {
                    text.replace(name, value)
                })
            };
            let headers: Vec<_> = exchange.headers.iter().map(fill).collect();
            let reply = request(
                &server,
                &fill(&exchange.request),
                &headers,
                &fill(&exchange.body),
            );
            let json: Value = serde_json::from_slice(&reply.body).unwrap_or_default();
            for (name, field) in [("$token", "token"), ("$id", "verification_id")] {
                values.extend(json[field].as_str().map(|value| (name, value.into())));
            }
            exchanges.push((exchange, reply));
        }
        Self { server, exchanges }
    }
}
