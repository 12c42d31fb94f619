//! Reads the fixtures, and sends requests with headers.

use std::fs;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use test_support::{Connection, Reply, Server};

pub fn path(name: &str) -> PathBuf {
    let fixtures = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/stored/fixtures");
    fixtures.join(name)
}

pub fn text(name: &str) -> String {
    fs::read_to_string(path(name)).unwrap()
}

/// A copy of a folder of fixtures, for the binary to run in.
pub fn copy_of(name: &str) -> TempDir {
    let folder = TempDir::new().unwrap();
    for file in fs::read_dir(path(name)).unwrap().map(Result::unwrap) {
        fs::copy(file.path(), folder.path().join(file.file_name())).unwrap();
    }
    folder
}

/// `line` is a method and a path.
pub fn request(server: &Server, line: &str, headers: &[String], body: &str) -> Reply {
    let head = [format!("{line} HTTP/1.1"), "Host: a".into()];
    let head = [&head, headers].concat().join("\r\n");
    let length = body.len();
    Connection::to(&server.address).ask(format!("{head}\r\nContent-Length: {length}\r\n\r\n{body}"))
}
