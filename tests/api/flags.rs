//! The commands' flags and variables that no other test passes.

use std::fs;
use std::process::Command;

use tempfile::TempDir;
use test_support::{Server, command, two_sites};

fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn help_and_version_answer() {
    let folder = TempDir::new().unwrap();
    assert!(stdout(command(&folder).arg("--help")).contains("new-site"));
    assert!(stdout(command(&folder).arg("--version")).starts_with("sudoku-captcha "));
}

#[test]
fn health_finds_the_service_by_either_flag() {
    let server = Server::start(&two_sites(""));
    let config = format!("listen = {:?}", server.address);
    fs::write(server.folder.path().join("health.toml"), config).unwrap();
    for flag in [["--listen", &server.address], ["--config", "health.toml"]] {
        let printed = stdout(command(&server.folder).arg("health").args(flag));
        assert_eq!(printed, "ok\n");
    }
}

#[test]
fn a_flag_names_the_config_before_the_variable_does() {
    let folder = TempDir::new().unwrap();
    for (name, port) in [("variable.toml", 9471), ("flag.toml", 9472)] {
        fs::write(folder.path().join(name), format!("listen = ':{port}'")).unwrap();
    }
    let mut check = command(&folder);
    check
        .arg("check")
        .env("SUDOKU_CAPTCHA_CONFIG", "variable.toml");
    assert!(stdout(&mut check).contains("[::]:9471"));
    assert!(stdout(check.args(["--config", "flag.toml"])).contains("[::]:9472"));
}

#[test]
fn preview_draws_one_site_at_full_size_in_one_column() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("captcha.toml"), two_sites("")).unwrap();
    let line = "preview --config captcha.toml --sitekey other --count 2 --columns 1 --full-size";
    stdout(
        command(&folder)
            .args(line.split(' '))
            .args(["--out", "a.png"]),
    );
    let size = image::image_dimensions(folder.path().join("a.png"));
    assert_eq!(size.unwrap(), (698, 1380));
}
