//! Input as people type it gives the clean result, or a message that names the cause.

use std::time::Duration;

use super::{Config, SECRET, SITE, load, problems};
use crate::secret::Secret;

fn with_hostnames(entry: &str) -> String {
    SITE.replace("[\"example.com\"]", &toml::Value::from(entry).to_string())
}

fn hostnames(config: &Config) -> String {
    let names = config.sites.configured[0].hostnames.iter();
    Vec::from_iter(names.map(ToString::to_string)).join(" ")
}

#[track_caller]
fn assert_only(messages: &[String], start: &str, words: &str) {
    let is_right = |only: &String| only.starts_with(start) && only.contains(words);
    assert!(
        matches!(messages, [only] if is_right(only)),
        "{messages:#?}"
    );
}

#[test]
fn several_hostnames_in_one_entry_are_all_read() {
    for entry in [
        "a.com\nb.com",
        "a.com\r\n\r\n  b.com\r\n",
        "a.com\\nb.com",
        "a.com\n# c.com\nb.com",
        "a.com\tb.com",
        "a.com b.com",
        "a.com; b.com",
        "a.com,\nb.com,",
        "a.com,https://b.com",
        "https://a.com/, https://b.com/",
        "https://a.com/, b.com",
        "https://a.com/x?y https://b.com:8443/z",
        "https://a.com/x\nb.com",
    ] {
        for config in [
            load(&with_hostnames(entry), &[]),
            load(SITE, &[("HOSTNAMES", entry)]),
        ] {
            assert_eq!(hostnames(&config), "a.com b.com", "{entry:?}");
            assert_eq!(config.warnings, [""; 0], "{entry:?}");
        }
    }
}

#[test]
fn a_remark_or_a_path_never_becomes_a_hostname() {
    for (entry, ignored) in [
        ("https://a.com/my page.html", Some("page.html")),
        ("https://a.com/map?at=52.5,13.4", Some("13.4")),
        ("https://a.com/signup, b.com", Some("b.com")),
        ("https://a.com/ production", Some("production")),
        ("live: https://a.com", Some("live:")),
        ("https://a.com/ # was b.com", None),
        ("a.com/?next=https://b.com", None),
    ] {
        let config = load(&with_hostnames(entry), &[]);
        assert_eq!(hostnames(&config), "a.com", "{entry:?}");
        match ignored {
            Some(word) => assert_only(
                &config.warnings,
                "site 1, hostnames: ",
                &format!("{word:?} is ignored"),
            ),
            None => assert_eq!(config.warnings, [""; 0]),
        }
    }
    for entry in ["", ",", "a.com and b.com", "a.com # prod", "example com"] {
        let problems = problems(&with_hostnames(entry), &[]);
        assert_only(&problems, "site 1, hostnames: ", "is not a hostname");
    }
}

#[test]
fn commas_and_lines_separate_addresses_too() {
    let text = "trusted_proxies = '10.0.0.1, 10.0.0.2'\nstore = 'redis://master'";
    let sentinels = |typed| load(text, &[("REDIS_SENTINELS", typed)]).startup.store;
    assert_eq!(sentinels("a\nb"), sentinels("a,b"));
    let trusted = load(text, &[]).proxies.trusted;
    assert!(trusted.contains([10, 0, 0, 1].into()) && trusted.contains([10, 0, 0, 2].into()));
    let with_mask = problems("limits.deny = '10.0.0.0 255.0.0.0'", &[]);
    assert_only(&with_mask, "limits.deny: ", "is not an address");
}

#[test]
fn a_secret_with_leftover_syntax_works_as_typed_and_gets_a_warning() {
    let file = tempfile::NamedTempFile::new().unwrap();
    let path = file.path().to_str().unwrap();
    for (typed, cause) in [
        ("\"hunter2-of-the-far-woods\"", "a quote"),
        ("'hunter2-of-the-far-woods'", "a quote"),
        ("hunter2-of-the-far-woods # prod", "comment"),
        ("${hunter2_of_the_far_woods}", "not expanded"),
        ("$(hunter2_of_the_far_woods)", "not expanded"),
        ("{{ hunter2.of.the.far.woods }}", "not expanded"),
        ("$HUNTER2_OF_THE_FAR_WOODS", "not expanded"),
    ] {
        std::fs::write(&file, format!("{typed}\n")).unwrap();
        let in_toml = SITE.replace(
            &format!("{SECRET:?}"),
            &toml::Value::from(typed).to_string(),
        );
        let redis = format!("store = 'redis://db'\n{SITE}");
        for (text, variables, place) in [
            (&*in_toml, &[][..], "site 1, secrets: "),
            (SITE, &[("SECRET", typed)], "SUDOKU_CAPTCHA_SECRET: "),
            (
                SITE,
                &[("SECRET_FILE", path)],
                "SUDOKU_CAPTCHA_SECRET_FILE: ",
            ),
            (
                &redis,
                &[("REDIS_PASSWORD", typed)],
                "SUDOKU_CAPTCHA_REDIS_",
            ),
            (
                &redis,
                &[("REDIS_PASSWORD_FILE", path)],
                "SUDOKU_CAPTCHA_REDIS_",
            ),
        ] {
            let config = load(text, variables);
            assert_only(&config.warnings, place, cause);
            assert!(!config.warnings[0].to_lowercase().contains("hunter2"));
            let password = config.startup.store.redis.map(|redis| redis.login.password);
            let secret = password.flatten().as_deref().map(Secret::new);
            let secret = secret
                .as_ref()
                .unwrap_or(&config.sites.configured[0].secrets[0]);
            assert_eq!(*secret, Secret::new(typed));
        }
    }
    let in_url = load("store = 'redis://:${PASSWORD}@db'", &[]).warnings;
    assert_only(&in_url, "store: its login", "not expanded");
}

#[test]
fn generated_secrets_get_no_warning() {
    for secret in [
        "QUJDREVGR0HJSKTMTU5PUA==",
        "x#9$Lq'2%v\"7=Zp{4}w(8)R",
        "$2y$10$Nq8uLkWzb3VxJd7RfTgYpe",
    ] {
        assert_eq!(load(SITE, &[("SECRET", secret)]).warnings, [""; 0]);
    }
}

#[test]
fn every_time_may_have_a_unit() {
    let text = format!(
        "challenge_ttl = '5m'\nverification_ttl = '1h 30min'\nstore = 'redis://db'\nredis.timeout = '250ms'
        [limits]\nbase_work = '500ms'\nbusy_work = '1.5s'\nsurge_work = '3 seconds'\nno_puzzle_work = '4s'
        {SITE}remember = '10M'\nlimits.no_puzzle_wait = '0s'
        [[site.rule]]\nthen = 'puzzle'\nmin_work = '8s'"
    );
    let variables = [
        ("IDLE_TIMEOUT", "2 minutes"),
        ("LIMITS_MAX_WORK", "1m"),
        ("LIMITS_NO_PUZZLE_MAX_WAIT", "1.5m"),
    ];
    let config = load(&text, &variables);
    let (site, startup) = (&config.sites.configured[0], &config.startup);
    let durations = [
        config.challenge_ttl,
        config.verification_ttl,
        startup.store.redis.as_ref().unwrap().timeout,
        startup.server.timeouts.idle,
        site.remember,
    ];
    assert_eq!(
        durations,
        [300.0, 5400.0, 0.25, 120.0, 600.0].map(Duration::from_secs_f64)
    );
    let limits = config.limits_of(site);
    let work = [
        limits.base_work,
        limits.busy_work,
        limits.surge_work,
        limits.no_puzzle_work,
        limits.max_work,
    ];
    assert_eq!(work, [0.5, 1.5, 3.0, 4.0, 60.0]);
    assert_eq!([limits.no_puzzle_wait, limits.no_puzzle_max_wait], [0, 90]);
    assert_eq!(config.rules.by_site[&site.id][0].min_work, Some(8.0));

    for bad in [
        "0s",
        "1500ms",
        "2d",
        "-5m",
        "5 parsecs",
        "5:00",
        "nan",
        "99999999999999999999h",
    ] {
        let problems = problems("", &[("CHALLENGE_TTL", bad)]);
        assert_only(
            &problems,
            "SUDOKU_CAPTCHA_CHALLENGE_TTL: ",
            "seconds from 1 to 86400",
        );
    }
}

#[test]
fn the_service_links_of_kubernetes_get_no_warning() {
    for service in ["", "REDIS_"] {
        let links = [
            ("SERVICE_HOST", "10.0.0.1"),
            ("SERVICE_PORT", "80"),
            ("SERVICE_PORT_HTTP", "80"),
            ("PORT", "tcp://10.0.0.1:80"),
            ("PORT_80_TCP", "tcp://10.0.0.1:80"),
            ("PORT_80_TCP_PROTO", "tcp"),
            ("PORT_80_TCP_PORT", "80"),
            ("PORT_80_TCP_ADDR", "10.0.0.1"),
        ];
        let named = |(name, value)| {
            (
                format!("SUDOKU_CAPTCHA_{service}{name}"),
                String::from(value),
            )
        };
        let mut source = super::source(SITE, &[]);
        source.variables = links.map(named).into();
        assert_eq!(Config::load(&source).unwrap().warnings, [""; 0]);
    }
}

#[test]
fn an_unknown_variable_gets_the_right_hint_or_none() {
    for (typed, end) in [
        ("PORT", "did you mean SUDOKU_CAPTCHA_LISTEN?"),
        ("DENY", "did you mean SUDOKU_CAPTCHA_LIMITS_DENY?"),
        ("REDIS_URL", "did you mean SUDOKU_CAPTCHA_STORE?"),
        ("ZONE", "has no effect"),
    ] {
        let mut source = super::source(SITE, &[]);
        source.variables = [(format!("SUDOKU_CAPTCHA_{typed}"), "80".into())].into();
        let warnings = Config::load(&source).unwrap().warnings;
        assert!(warnings[0].ends_with(end), "{warnings:?}");
    }
}

#[test]
fn a_misplaced_key_is_told_where_it_goes() {
    for (below, line, advice) in [
        (
            "",
            "demo = true",
            "top-level key, but stands below [[site]]",
        ),
        ("", "redis.password = 'hunter2'", "top-level key"),
        (
            "",
            "chalenge_ttl = 5",
            "did you mean challenge_ttl? That is a top-level key",
        ),
        (
            "",
            "deny = '10.0.0.1'",
            "under [site.limits] for this site alone, or under [limits]",
        ),
        (
            "",
            "then = 'block'",
            "under [[site.rule]] for this site alone, or under [[rule]]",
        ),
        (
            "[limits]",
            "demo = true",
            "top-level key, but stands below [limits]",
        ),
        ("[limits]", "blanks = 7", "belongs under [[site]]"),
        ("[redis]", "store = 'redis://:hunter2@db'", "top-level key"),
        ("[lists]", "store = 'redis://:hunter2@db'", "top-level key"),
        ("[lists]", "max_live = 5", "top-level key"),
        ("[site.limits]", "demo = true", "stands below [site.limits]"),
        (
            "[site.limits]",
            "blanks = 7",
            "key of [[site]]; move it up, above [site.limits]",
        ),
        (
            "[[rule]]\nthen = 'flag'",
            "demo = true",
            "stands below [[rule]]",
        ),
        (
            "[[site.rule]]\nthen = 'flag'",
            "remember = 5",
            "move it up, above [[site.rule]]",
        ),
    ] {
        let problems = problems(&format!("{SITE}{below}\n{line}"), &[]);
        assert_only(&problems, "", advice);
        assert!(!problems[0].contains("hunter2"));
    }
    for (line, advice) in [
        ("burst = 5", "burst: belongs under [limits]"),
        (
            "trusted_proxy = '::1'",
            "trusted_proxy: unknown key; did you mean trusted_proxies?",
        ),
        ("hostnames = 'a.com'", "hostnames: belongs under [[site]]"),
        ("distortion = 'off'", "distortion: belongs under [[site]]"),
        ("lists.deny = 'absent'", "lists.deny: cannot read absent"),
    ] {
        assert_only(&problems(line, &[]), advice, "");
    }
    let below_header =
        "[[rule]]\nthen = 'puzzle'\n[rule.header]\nUser-Agent = 'curl'\ndistortion = 'strong'";
    assert_only(
        &load(below_header, &[]).warnings,
        "rule 1, header.distortion: is read as a header's name",
        "move it up, above [rule.header]",
    );
}
