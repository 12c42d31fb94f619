//! `data_dir` and `service_key`.

use std::fs;
use std::path::PathBuf;

use super::{Config, SITE, Source, load, problems, source};
use crate::policy::site::DEFAULT_SITEKEY;
use crate::secret::Secret;

const KEY: &str = "c41d07b9e6a35f28d90b7e14";

#[test]
fn the_folder_is_the_keys_or_the_platforms_or_beside_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("captcha.toml");
    let beside = |name| Some(folder.path().join(name));
    let (one, several) = (("STATE_DIRECTORY", "/a"), ("STATE_DIRECTORY", "/a:/b"));
    for (top, site, variables, expected) in [
        ("", SITE, &[][..], beside("sudoku-captcha-data")),
        (
            "store = 'redis://db'",
            SITE,
            &[],
            beside("sudoku-captcha-data"),
        ),
        ("", SITE, &[one], Some("/a".into())),
        ("", SITE, &[several], Some("/a".into())),
        ("data_dir = 'own'", SITE, &[one], beside("own")),
        ("", SITE, &[one, ("DATA_DIR", "own")], Some("own".into())),
        ("", "", &[one], None),
        ("data_dir = 'own'", "", &[], beside("own")),
    ] {
        fs::write(&file, format!("{top}\n{site}")).unwrap();
        let source = Source {
            file: Some(file.clone()),
            ..source("", variables)
        };
        let config = Config::load(&source).unwrap();
        assert_eq!(config.startup.data_dir, expected, "{top} {variables:?}");
        assert_eq!(config.warnings, [""; 0]);
    }
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
}

#[test]
fn without_a_file_only_the_binary_has_a_folder() {
    for (is_process, expected) in [(true, Some("sudoku-captcha-data")), (false, None)] {
        let source = Source {
            is_process,
            ..source(SITE, &[])
        };
        let folder = Config::load(&source).unwrap().startup.data_dir;
        assert_eq!(folder, expected.map(PathBuf::from));
    }
}

#[test]
fn the_service_key_comes_from_the_config_a_variable_or_a_file() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, format!("{KEY}\r\n")).unwrap();
    let path = file.path().to_str().unwrap();
    let other = "service_key = 'one that a variable overrides'";
    for (text, variables) in [
        (&*format!("service_key = '{KEY}'"), &[][..]),
        (&format!("service_key_file = '{path}'"), &[]),
        (other, &[("SERVICE_KEY", KEY)]),
        (other, &[("SERVICE_KEY_FILE", path)]),
    ] {
        let startup = load(text, variables).startup;
        assert_eq!(startup.service_key, Some(Secret::new(KEY)));
        assert!(!format!("{startup:?}").contains(KEY));
    }
    assert_eq!(load(SITE, &[]).startup.service_key, None);
}

#[test]
fn a_service_key_that_others_could_know_is_refused_and_not_quoted() {
    for (key, cause) in [
        ("hunter2", "needs 20 to 512"),
        ("12345678901234567890", "is easy to guess"),
        ("${MY_PRODUCTION_HASH_KEY}", "is easy to guess"),
        (DEFAULT_SITEKEY, "is a site key"),
    ] {
        let problems = problems(&format!("service_key = '{key}'"), &[]);
        assert!(
            matches!(&problems[..], [only] if only.contains(cause) && !only.contains(key)),
            "{problems:?}"
        );
    }
}
