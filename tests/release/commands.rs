//! Commands, flags and variables, against what the release printed.

use std::collections::BTreeMap;
use std::fs;
use std::process::Command;

use serde::Deserialize;
use test_support::{Server, command, two_sites};

use crate::support::{config_folder, json_lines};

#[derive(Debug, Deserialize)]
struct Run {
    command: String,
    variables: BTreeMap<String, String>,
    exit: i32,
    warnings: usize,
    stdout: String,
    /// The width and height of `out.png`.
    picture: Option<(u32, u32)>,
}

/// A later version may print more lines than the release did.
fn assert_runs_as_released(fixture: &str) {
    for run in json_lines::<Run>(fixture) {
        let folder = config_folder();
        fs::write(folder.path().join("font.ttf"), notosans::REGULAR_TTF).unwrap();
        let mut command = command(&folder);
        command.args(run.command.split(' ')).envs(&run.variables);
        let output = command.output().unwrap();
        let [stdout, stderr] =
            [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        let context = format!("{run:#?}\nnow prints:\n{stdout}{stderr}");

        assert_eq!(output.status.code(), Some(run.exit), "{context}");
        let warnings = stderr.matches("warning:").count();
        assert_eq!(warnings, run.warnings, "{context}");
        let mut printed = stdout.lines();
        for line in run.stdout.lines() {
            assert!(printed.any(|now| now == line), "no {line:?}: {context}");
        }
        let picture = image::image_dimensions(folder.path().join("out.png"));
        assert_eq!(picture.ok(), run.picture, "{context}");
    }
}

fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[test]
fn check_reads_every_key_encoding_and_variable() {
    assert_runs_as_released("check.jsonl");
}

#[test]
fn check_accepts_every_form_of_the_store_url() {
    assert_runs_as_released("store-urls.jsonl");
}

#[test]
fn preview_and_sheet_take_every_flag() {
    assert_runs_as_released("pictures.jsonl");
}

#[test]
fn new_site_prints_a_block_or_variables() {
    let folder = config_folder();
    let block = stdout(command(&folder).args(["new-site", "a.example,b.example", "*.c.example"]));
    fs::write(folder.path().join("new.toml"), block).unwrap();
    let report = stdout(command(&folder).args(["check", "--config", "new.toml"]));
    let hostnames = "hostnames: a.example, b.example, *.c.example";
    assert!(report.contains(hostnames), "{report}");

    let variables = stdout(command(&folder).args(["new-site", "--env", "a.example"]));
    let name = |line: &str| line.split_once('=').unwrap().0.to_owned();
    assert_eq!(
        variables.lines().map(name).collect::<Vec<_>>(),
        ["SITEKEY", "SECRET", "HOSTNAMES"].map(|name| format!("SUDOKU_CAPTCHA_{name}"))
    );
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
fn help_and_version_answer() {
    let folder = config_folder();
    for flag in ["help", "-h", "--help"] {
        assert!(stdout(command(&folder).arg(flag)).contains("new-site"));
    }
    for flag in ["-V", "--version"] {
        assert!(stdout(command(&folder).arg(flag)).starts_with("sudoku-captcha "));
    }
}
