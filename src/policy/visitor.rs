//! What a request shows of whoever sent it.

use std::net::IpAddr;

/// Only this much of a header is searched, which bounds the time that a pattern can take.
const MAX_HEADER_BYTES: usize = 2048;

pub trait Headers: Send + Sync {
    /// The value of each line that has this name, which is given in lower case.
    fn lines(&self, name: &str) -> Vec<&[u8]>;
}

impl Headers for Vec<(String, String)> {
    fn lines(&self, name: &str) -> Vec<&[u8]> {
        let named = self.iter().filter(|line| line.0.eq_ignore_ascii_case(name));
        named.map(|(_, value)| value.as_bytes()).collect()
    }
}

pub struct Visitor {
    pub address: IpAddr,
    pub headers: Box<dyn Headers>,
}

impl Visitor {
    pub fn origin(&self) -> Option<String> {
        let lines = self.headers.lines("origin");
        lines
            .first()
            .map(|line| String::from_utf8_lossy(line).into())
    }

    /// Empty if the header is missing. Several lines are joined with commas.
    pub fn header(&self, name: &str) -> String {
        let mut value = self.headers.lines(name).join(&b", "[..]);
        value.truncate(MAX_HEADER_BYTES);
        String::from_utf8_lossy(&value).into()
    }
}
