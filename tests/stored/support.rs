//! Reads the fixtures, and starts the binary on them.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use test_support::{Server, command};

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

/// The variables of an env file.
pub fn variables(name: &str) -> BTreeMap<String, String> {
    let split = |line: &str| {
        let (name, value) = line.split_once('=').unwrap();
        (name.into(), value.into())
    };
    text(name).lines().map(split).collect()
}

/// In a copy of a folder of fixtures, on a free port and with the memory store, whatever the config says.
pub fn serve<T: AsRef<OsStr>>(
    fixtures: &str,
    flags: &[&str],
    variables: impl IntoIterator<Item = (T, T)>,
) -> Server {
    let folder = copy_of(fixtures);
    let child = command(&folder)
        .args(["serve", "--listen", "127.0.0.1:0"])
        .args(flags)
        .envs(variables)
        .env("SUDOKU_CAPTCHA_STORE", "memory")
        .stderr(File::create(folder.path().join("log")).unwrap())
        .spawn()
        .unwrap();
    let mut server = Server {
        folder,
        address: String::new(),
        child,
    };
    server.address = server.address_after("listening on http://");
    server
}
