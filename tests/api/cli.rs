//! The commands that end by themselves.

use tempfile::TempDir;

use test_support::{Server, command, two_sites};

/// Whether it succeeded, and all that it printed.
fn run(command: &mut std::process::Command) -> (bool, String) {
    let output = command.output().unwrap();
    (
        output.status.success(),
        String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
    )
}

#[test]
fn what_new_site_prints_is_a_good_config() {
    let folder = TempDir::new().unwrap();
    let new_site = |flags: &[&str]| {
        run(command(&folder)
            .arg("new-site")
            .args(flags)
            .args(["https://Example.com/", "*.example.com"]))
        .1
    };
    std::fs::write(
        folder.path().join("captcha.toml"),
        new_site(&[]) + &new_site(&[]),
    )
    .unwrap();
    let (good, report) = run(command(&folder).args(["check", "--config", "captcha.toml"]));
    assert!(
        good && report
            .matches("hostnames: example.com, *.example.com")
            .count()
            == 2,
        "{report}"
    );
    assert!(new_site(&[]).ends_with("\nremember = 600\n"));

    let printed = new_site(&["--env"]);
    let variables: Vec<_> = printed
        .lines()
        .map(|line| line.split_once('=').unwrap())
        .collect();
    let [(_, key), (_, secret), _] = variables[..] else {
        panic!("{printed}")
    };
    assert!(key.parse::<uuid::Uuid>().is_ok() && secret.len() == 42 && secret.starts_with("0x"));
    let (good, report) = run(command(&folder).arg("check").envs(variables));
    assert!(
        good && report.contains(key) && !report.contains(secret) && !report.contains("warning"),
        "{report}"
    );
}

#[test]
fn a_bad_config_stops_check_and_serve_alike() {
    let folder = TempDir::new().unwrap();
    std::fs::write(folder.path().join("bad.toml"), "max_live = -1\ncolour = 1").unwrap();
    for subcommand in ["check", "serve"] {
        let (good, report) = run(command(&folder).args([subcommand, "--config", "bad.toml"]));
        assert!(
            !good && report.contains("max_live: must be") && report.contains("colour: unknown key"),
            "{report}"
        );
    }
}

#[test]
fn a_port_in_use_is_named_with_the_fix() {
    let server = Server::start(&two_sites(""));
    let (good, report) = run(command(&server.folder).args(["--listen", &server.address]));
    assert!(
        !good && report.contains(&server.address) && report.contains("--listen"),
        "{report}"
    );
}

#[test]
fn health_follows_the_service() {
    let server = Server::start(&two_sites(""));
    let mut health = command(&server.folder);
    health
        .arg("health")
        .env("PORT", server.address.rsplit(':').next().unwrap());
    assert_eq!(run(&mut health), (true, "ok\n".into()));
    let (good, report) = run(health.env("PORT", "0"));
    assert!(!good && report.contains("no answer"), "{report}");
}
