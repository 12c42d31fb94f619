//! One connection of the flood. It asks again as soon as it has a reply.

use std::net::Ipv4Addr;
use std::time::Instant;

use serde_json::{Value, json};
use tokio::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use tokio::net::TcpStream;

use crate::{SITES, Timings};
use test_support::Connection;

struct Flooder {
    stream: BufReader<TcpStream>,
    body: Vec<u8>,
    timings: Timings,
}

/// With `answers`, it takes the no-puzzle route and has its work checked, in place of being drawn.
pub async fn flood(address: String, answers: bool, timings: Timings) {
    let mut flooder = Flooder {
        stream: BufReader::new(TcpStream::connect(address).await.unwrap()),
        body: Vec::new(),
        timings,
    };
    let method = if answers { "work" } else { "puzzle" };
    let request = json!({ "sitekey": SITES[0], "method": method });
    loop {
        let reply = flooder.post("/challenge", &request).await;
        if answers {
            let token = serde_json::from_slice::<Value>(reply).unwrap()["token"].take();
            let answer = json!({ "token": token, "work": vec![0; 8] });
            flooder.post("/answer", &answer).await;
        }
    }
}

impl Flooder {
    /// Each request comes from a new address, so that no limit stops it and its network tells nothing.
    async fn post(&mut self, path: &str, body: &Value) -> &[u8] {
        let from = Ipv4Addr::from(rand::random::<u32>());
        let (request, start) = (
            Connection::post_request_from(from, path, body),
            Instant::now(),
        );
        self.stream.write_all(request.as_bytes()).await.unwrap();
        let mut head = String::new();
        while self.stream.read_line(&mut head).await.unwrap() > 2 {}
        let length = head
            .lines()
            .find_map(|line| line.strip_prefix("content-length: "));
        self.body.resize(length.unwrap().parse().unwrap(), 0);
        self.stream.read_exact(&mut self.body).await.unwrap();
        let outcome = match &head[9..12] {
            "200" => "served",
            "503" => "shed",
            other => panic!("status {other}"),
        };
        let label = format!("the flood's {path}, {outcome}");
        self.timings.send((label, start.elapsed())).unwrap();
        &self.body
    }
}
