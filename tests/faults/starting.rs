//! Signals that come while the config is being read. The config is a pipe, so that the test
//! decides how long that takes.

use std::fs::{self, File};
use std::io::Write;
use std::path::PathBuf;

use crate::{assert_clean_exit, config, run, start, visit};
use test_support::{Server, command, signal};

fn config_path(server: &Server) -> PathBuf {
    server.folder.path().join("captcha.toml")
}

fn start_from_pipe() -> Server {
    let folder = tempfile::tempdir().unwrap();
    let pipe = folder.path().join("captcha.toml");
    run("mkfifo", &[pipe.to_str().unwrap()]);
    let child = command(&folder)
        .args(["--config", "captcha.toml", "--listen", "127.0.0.1:0"])
        .stderr(File::create(folder.path().join("log")).unwrap())
        .spawn()
        .unwrap();
    Server {
        folder,
        address: String::new(),
        child,
    }
}

/// Returns once the server has opened the pipe. It then reads until this end is dropped.
fn wait_for_reader(server: &Server) -> File {
    File::create(config_path(server)).unwrap()
}

#[test]
fn a_hangup_during_the_start_reloads_after_it() {
    let server = start_from_pipe();
    let mut pipe = wait_for_reader(&server);
    fs::remove_file(config_path(&server)).unwrap();
    fs::write(config_path(&server), config("test_keys = true")).unwrap();
    signal(server.child.id(), "HUP");
    pipe.write_all(config("").as_bytes()).unwrap();
    drop(pipe);

    let log = server.wait_for("reloaded the config", 1);
    assert!(log.contains("TEST KEYS ARE ON"), "{log}");
    visit(&server.address_after("listening on http://"));
}

#[test]
fn a_start_that_hangs_can_be_stopped() {
    for name in ["TERM", "INT"] {
        let mut server = start_from_pipe();
        let _pipe = wait_for_reader(&server);
        signal(server.child.id(), name);
        assert_clean_exit(&mut server);
    }
}

#[test]
fn a_reload_that_hangs_holds_up_neither_visitors_nor_a_stop() {
    let mut server = start("");
    fs::remove_file(config_path(&server)).unwrap();
    run("mkfifo", &[config_path(&server).to_str().unwrap()]);
    signal(server.child.id(), "HUP");
    let _pipe = wait_for_reader(&server);
    visit(&server.address);
    signal(server.child.id(), "TERM");
    assert_clean_exit(&mut server);
}
