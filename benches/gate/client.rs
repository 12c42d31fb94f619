//! A proxy's connection. It parses as little as it can, because it shares the server's cores.

use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;

pub struct Client {
    stream: TcpStream,
    buffer: Vec<u8>,
}

impl Client {
    pub async fn connect(address: &str) -> Self {
        let stream = TcpStream::connect(address).await.unwrap();
        stream.set_nodelay(true).unwrap();
        let buffer = Vec::with_capacity(1 << 16);
        Self { stream, buffer }
    }

    /// Any other status ends the run, so that no error counts as served.
    pub async fn ask(&mut self, request: &str, status: &str) {
        self.stream.write_all(request.as_bytes()).await.unwrap();
        self.buffer.clear();
        while length(&self.buffer).is_none_or(|whole| self.buffer.len() < whole) {
            let read = self.stream.read_buf(&mut self.buffer).await;
            assert!(read.unwrap() > 0, "hung up");
        }
        let is_expected = &self.buffer[9..12] == status.as_bytes();
        assert!(is_expected, "{}", String::from_utf8_lossy(&self.buffer));
    }
}

/// Of the whole reply, once its head has arrived.
fn length(reply: &[u8]) -> Option<usize> {
    let head = reply.windows(4).position(|four| four == b"\r\n\r\n")? + 4;
    let mut lines = str::from_utf8(&reply[..head]).unwrap().lines();
    let body = lines.find_map(|line| line.strip_prefix("content-length: "));
    Some(head + body.map_or(0, |length| length.parse().unwrap()))
}
