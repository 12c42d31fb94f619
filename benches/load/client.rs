//! A minimal HTTP/1.1 client, because the generator shares the server's cores.

use std::io::Write;
use std::net::Ipv4Addr;

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

pub struct Client {
    /// The address that it sends in `X-Forwarded-For`.
    pub visitor: Ipv4Addr,
    stream: TcpStream,
    buffer: Vec<u8>,
}

impl Client {
    pub async fn connect(address: &str) -> Self {
        let stream = TcpStream::connect(address).await.unwrap();
        stream.set_nodelay(true).unwrap();
        Self {
            visitor: Ipv4Addr::LOCALHOST,
            stream,
            buffer: Vec::with_capacity(1 << 16),
        }
    }

    /// The reply's body. Any other status ends the run, so that no error counts as served.
    pub async fn post(
        &mut self,
        path: &str,
        content_type: &str,
        body: &str,
        status: &str,
    ) -> &[u8] {
        let (visitor, length, buffer) = (self.visitor, body.len(), &mut self.buffer);
        buffer.clear();
        write!(
            buffer,
            "POST {path} HTTP/1.1\r\nHost: captcha.example.com\r\nOrigin: https://example.com\r\n\
             X-Forwarded-For: {visitor}\r\nContent-Type: {content_type}\r\n\
             Content-Length: {length}\r\n\r\n{body}"
        )
        .unwrap();
        self.stream.write_all(buffer).await.unwrap();
        buffer.clear();
        let body = loop {
            assert!(self.stream.read_buf(buffer).await.unwrap() > 0, "hung up");
            match body_of(buffer) {
                Some(body) if body.end <= buffer.len() => break body,
                _ => {}
            }
        };
        let is_expected = &buffer[9..12] == status.as_bytes();
        assert!(is_expected, "{path}: {}", String::from_utf8_lossy(buffer));
        &buffer[body]
    }
}

fn body_of(reply: &[u8]) -> Option<std::ops::Range<usize>> {
    let start = reply.windows(4).position(|four| four == b"\r\n\r\n")? + 4;
    let length = between(&reply[..start], "content-length: ", '\r');
    Some(start..start + length.parse::<usize>().unwrap())
}

/// The text that follows `start`, up to `end`.
pub fn between<'a>(bytes: &'a [u8], start: &str, end: char) -> &'a str {
    let text = str::from_utf8(bytes).unwrap();
    let found = || Some(text.split_once(start)?.1.split_once(end)?.0);
    found().unwrap_or_else(|| panic!("{start} is not in {text}"))
}
