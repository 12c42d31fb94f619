//! An HTTP/1.1 client that sends exactly the bytes it is given.

use std::fmt::Display;
use std::io::{self, BufRead, BufReader, ErrorKind, Read, Write};
use std::net::{Shutdown, TcpStream};
use std::time::Duration;

use axum::http::{HeaderMap, HeaderName};
use serde_json::Value;

use super::Reply;

pub struct Connection(BufReader<TcpStream>);

impl Connection {
    pub fn connect(address: &str) -> io::Result<Self> {
        Self::over(TcpStream::connect(address)?)
    }

    pub fn over(stream: TcpStream) -> io::Result<Self> {
        stream.set_nodelay(true)?;
        stream.set_read_timeout(Some(Duration::from_secs(60)))?;
        Ok(Self(BufReader::new(stream)))
    }

    pub fn to(address: &str) -> Self {
        Self::connect(address).unwrap()
    }

    pub fn send(&mut self, bytes: impl AsRef<[u8]>) -> io::Result<()> {
        self.0.get_mut().write_all(bytes.as_ref())
    }

    /// Sends no more, and can still read.
    pub fn half_close(&mut self) {
        self.0.get_ref().shutdown(Shutdown::Write).unwrap();
    }

    /// `None` if the connection ends before a reply begins. Half a reply is a panic.
    pub fn reply(&mut self) -> Option<Reply> {
        match self.0.fill_buf() {
            Ok([]) => return None,
            Err(error) if error.kind() == ErrorKind::ConnectionReset => return None,
            // The exit of another test's server can interrupt a read that has a timeout.
            Err(error) if error.kind() == ErrorKind::Interrupted => return self.reply(),
            other => other.expect("neither a reply nor the end"),
        };
        let mut lines = (&mut self.0).lines().map(Result::unwrap);
        let status = lines.next().unwrap()[9..12].parse().unwrap();
        let header = |line: String| {
            let (name, value) = line.split_once(": ").unwrap();
            (name.parse::<HeaderName>().unwrap(), value.parse().unwrap())
        };
        let headers: HeaderMap = lines
            .take_while(|line| !line.is_empty())
            .map(header)
            .collect();
        let length = headers.get("content-length");
        let mut body =
            vec![0; length.map_or(0, |length| length.to_str().unwrap().parse().unwrap())];
        self.0.read_exact(&mut body).unwrap();
        Some(Reply {
            status,
            headers,
            body: body.into(),
        })
    }

    /// Sends a request, and returns its reply.
    pub fn ask(&mut self, request: impl AsRef<[u8]>) -> Reply {
        self.send(request).unwrap();
        self.reply().expect("the connection was closed")
    }

    pub fn get(&mut self, path: &str) -> Reply {
        self.ask(format!("GET {path} HTTP/1.1\r\nHost: a\r\n\r\n"))
    }

    /// The bytes of a POST, for `send`.
    pub fn post_request(path: &str, body: &Value) -> String {
        let body = body.to_string();
        format!(
            "POST {path} HTTP/1.1\r\nHost: a\r\nContent-Length: {}\r\n\r\n{body}",
            body.len()
        )
    }

    /// The same, as a proxy passes it on.
    pub fn post_request_from(visitor: impl Display, path: &str, body: &Value) -> String {
        let header = format!("\r\nX-Forwarded-For: {visitor}\r\n");
        Self::post_request(path, body).replacen("\r\n", &header, 1)
    }

    pub fn post(&mut self, path: &str, body: &Value) -> Reply {
        self.ask(Self::post_request(path, body))
    }
}
