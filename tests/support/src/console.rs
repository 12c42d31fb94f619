//! The console's API, and visitors behind a proxy, over a real connection.

use serde_json::Value;

use crate::{Connection, Reply, Server};

pub const CONSOLE_TOKEN: &str = "the-operators-own-token";

impl Connection {
    /// `line` is a method and a path below `/console/api/`, such as `GET summary`.
    pub fn console(&mut self, line: &str, body: &Value) -> Reply {
        let (method, path) = line.split_once(' ').unwrap();
        let request = Self::post_request(&format!("/console/api/{path}"), body);
        let head = format!("Host: a\r\nAuthorization: Bearer {CONSOLE_TOKEN}");
        self.ask(
            request
                .replacen("POST", method, 1)
                .replacen("Host: a", &head, 1),
        )
    }
}

impl Server {
    pub fn console(&self, line: &str, body: &Value) -> Reply {
        Connection::to(&self.address).console(line, body)
    }

    pub fn read_console(&self, path: &str) -> Value {
        self.console(&format!("GET {path}"), &Value::Null).ok()
    }

    /// The names of the set-up checks that fail, over all sites.
    pub fn failed_checks(&self) -> Vec<String> {
        let setup = self.read_console("setup");
        let checks = setup["checks"].as_array().unwrap().iter();
        checks
            .map(|check| check["check"].as_str().unwrap().into())
            .collect()
    }

    /// As a proxy on loopback would pass it on.
    pub fn post_from(&self, visitor: &str, path: &str, body: &Value) -> Reply {
        Connection::to(&self.address).ask(Connection::post_request_from(visitor, path, body))
    }
}
