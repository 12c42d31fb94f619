//! The commands that end by themselves.

use std::fs;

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

/// The report on `captcha.toml`, which must have neither an error nor a warning.
fn check(folder: &TempDir) -> String {
    let (good, report) = run(command(folder).args(["check", "--config", "captcha.toml"]));
    assert!(good && !report.contains("warning"), "{report}");
    report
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
    fs::write(
        folder.path().join("captcha.toml"),
        new_site(&[]) + &new_site(&[]),
    )
    .unwrap();
    let report = check(&folder);
    assert!(
        report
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
fn a_new_site_admits_its_domains_with_and_without_www() {
    let folder = TempDir::new().unwrap();
    for (typed, listed) in [
        ("example.com", "example.com,www.example.com"),
        ("https://WWW.a.co.uk/join", "www.a.co.uk,a.co.uk"),
        ("a.com,www.a.com", "a.com,www.a.com"),
        ("a.com,*.a.com", "a.com,*.a.com"),
        ("*.a.com", "*.a.com"),
        ("www.com", "www.com"),
        ("*.a.com, *.b.com,", "*.a.com,*.b.com"),
        (
            "localhost,null,127.0.0.1,::1",
            "localhost,null,127.0.0.1,[::1]",
        ),
    ] {
        let (_, printed) = run(command(&folder).args(["new-site", "--env", typed]));
        assert!(printed.ends_with(&format!("={listed}\n")), "{printed}");
    }
    let (good, report) = run(command(&folder).args(["new-site", " ,"]));
    assert!(!good && report.contains("at least one"), "{report}");
}

#[test]
fn check_says_when_it_read_no_file() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("captcha.toml"), "").unwrap();
    assert!(
        run(command(&folder).arg("check"))
            .1
            .contains("No file was read")
    );
    assert!(!check(&folder).contains("No file was read"));
}

#[test]
fn check_says_when_no_proxy_is_trusted() {
    let folder = TempDir::new().unwrap();
    for (settings, says) in [("", true), ("trusted_proxies = ['::1']", false)] {
        fs::write(folder.path().join("captcha.toml"), two_sites(settings)).unwrap();
        assert_eq!(check(&folder).contains("no trusted_proxies"), says);
    }
}

#[test]
fn init_writes_a_private_config_that_new_site_can_add_to() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("captcha.toml");
    let (good, printed) = run(command(&folder).args(["init", "example.com"]));
    assert!(good, "{printed}");
    let written = fs::read_to_string(&path).unwrap();
    let config: toml::Table = written.parse().unwrap();
    let site = &config["site"][0];
    assert!(printed.contains(site["key"].as_str().unwrap()));
    for secret in [&site["secrets"][0], &config["console_token"]] {
        assert!(!printed.contains(secret.as_str().unwrap()));
    }
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        assert_eq!(path.metadata().unwrap().mode() & 0o777, 0o600);
    }

    let (_, site) = run(command(&folder).args(["new-site", "example.org"]));
    fs::write(&path, written + &site).unwrap();
    let report = check(&folder);
    assert!(!report.contains("trusted_proxies"), "{report}");
    for name in ["example.com", "example.org"] {
        assert!(report.contains(&format!("hostnames: {name}, www.{name}\n")));
    }
}

#[test]
fn each_key_that_init_comments_out_is_good_where_it_stands() {
    let folder = TempDir::new().unwrap();
    let (_, config) = run(command(&folder).args(["init", "--out", "-", "example.com"]));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    let keys = config.lines().filter_map(|line| line.strip_prefix("# "));
    let keys = Vec::from_iter(keys.filter(|line| line.contains(" = ")));
    assert_eq!(keys.len(), 5);
    for key in keys {
        let edited = config.replace(&format!("# {key}"), key);
        fs::write(folder.path().join("captcha.toml"), edited).unwrap();
        check(&folder);
    }
}

#[test]
fn the_compose_files_variables_go_with_what_init_writes() {
    let folder = TempDir::new().unwrap();
    run(command(&folder).args(["init", "example.com"]));
    let variables = include_str!("../../deploy/compose.yaml")
        .lines()
        .filter_map(|line| line.trim().split_once(": "))
        .filter(|(name, _)| name.starts_with("SUDOKU_CAPTCHA_"))
        .map(|(name, value)| (name, value.trim_matches('"')));
    let mut check = command(&folder);
    let (good, report) = run(check
        .args(["check", "--config", "captcha.toml"])
        .envs(variables));
    assert!(
        good && report.contains("listen on [::]:8080") && !report.contains("warning"),
        "{report}"
    );
}

#[test]
fn init_replaces_no_file_and_names_what_it_cannot_write() {
    let folder = TempDir::new().unwrap();
    let path = folder.path().join("captcha.toml");
    fs::write(&path, "precious").unwrap();
    let (good, report) = run(command(&folder).args(["init", "example.com"]));
    assert!(!good && report.contains("captcha.toml exists"), "{report}");
    assert_eq!(fs::read_to_string(&path).unwrap(), "precious");

    fs::write(&path, "").unwrap();
    let (good, report) = run(command(&folder).args(["init", "example.com"]));
    assert!(!good && report.contains("without `>`"), "{report}");

    let (good, report) = run(command(&folder).args(["init", "--out", "no/a.toml", "example.com"]));
    assert!(
        !good && report.contains("cannot write no/a.toml"),
        "{report}"
    );
}

#[test]
fn a_bad_config_stops_check_and_serve_alike() {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("bad.toml"), "max_live = -1\ncolour = 1").unwrap();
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
