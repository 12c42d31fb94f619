use super::*;
use crate::config::tests::source;
use crate::config::{Config, Problems};

fn load(text: &str, variables: &[(&str, &str)]) -> Result<Option<Settings>, Problems> {
    Config::load(&source(text, variables)).map(|config| config.startup.store.redis)
}

fn redis(text: &str, variables: &[(&str, &str)]) -> Settings {
    load(text, variables).unwrap().unwrap()
}

fn address(host: &str, port: u16) -> Address {
    let host = host.into();
    Address { host, port }
}

#[test]
fn memory_is_the_default_and_may_be_chosen_over_a_files_redis() {
    let file = "store = 'redis://db'\nredis.password = 'hunter2'";
    assert_eq!(load("", &[]).unwrap(), None);
    assert_eq!(load(file, &[("STORE", "memory")]).unwrap(), None);
}

#[test]
fn a_url_gives_the_server_the_login_and_the_database() {
    let plain = redis("store = 'redis://db'", &[]);
    assert_eq!(plain.server, Server::Direct(address("db", 6379)));
    assert_eq!((plain.login, plain.database), (Login::default(), 0));
    assert!(3 * plain.timeout < Duration::from_secs(2));

    for (any, loopback) in [("0.0.0.0", "127.0.0.1"), ("[::]", "::1")] {
        let local = redis(&format!("store = 'redis://{any}:7'"), &[]);
        assert_eq!(local.server, Server::Direct(address(loopback, 7)));
    }

    let full = redis("", &[("STORE", "valkey://me:hunter2%2F%40@[::1]:7000/3")]);
    assert_eq!(full.server, Server::Direct(address("::1", 7000)));
    assert_eq!(full.login.username, Some("me".into()));
    assert_eq!(full.login.password, Some("hunter2/@".into()));
    assert_eq!(full.database, 3);
    assert!(!format!("{full:?}").contains("hunter2"));
}

#[test]
fn a_password_comes_from_the_environment_the_table_or_the_url_in_that_order() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "from a file\r\n").unwrap();
    let variable = [("REDIS_PASSWORD_FILE", file.path().to_str().unwrap())];
    let config = "store = 'redis://:from-the-url@db'\nredis.password = 'from the table'";
    for (variables, expected) in [(&variable[..], "from a file"), (&[], "from the table")] {
        let password = redis(config, variables).login.password;
        assert_eq!(password, Some(expected.into()));
    }
}

#[test]
fn with_sentinels_the_host_is_the_masters_name() {
    let variables = [("REDIS_SENTINELS", "a, [::1]:5000")];
    assert_eq!(
        redis("store = 'redis://My_Master'", &variables).server,
        Server::Sentinel(Sentinels {
            master_name: "My_Master".into(),
            addresses: vec![address("a", 26379), address("::1", 5000)],
            login: Login::default(),
        })
    );
}

#[test]
fn a_cluster_is_found_through_the_url_and_any_further_nodes() {
    let variables = [
        ("REDIS_CLUSTER", "true"),
        ("REDIS_CLUSTER_NODES", "b, c:7001"),
    ];
    assert_eq!(
        redis("store = 'redis://a:7000'", &variables).server,
        Server::Cluster(vec![
            address("a", 7000),
            address("b", 6379),
            address("c", 7001)
        ])
    );
}

#[test]
fn a_mistake_is_named_and_no_password_is_quoted() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "hunter2").unwrap();
    for (url, keys, expected) in [
        ("hunter2", "", "store: is not a Redis URL"),
        ("redis://:hunter2/x@db", "", "store: is not a Redis URL"),
        ("hunter2:6379", "", "store: is not a Redis URL"),
        ("redis://me:1/hunter2@db", "", "a bad database number"),
        ("redis://db/-1", "", "a bad database number"),
        ("redis://db/4294967296", "", "a bad database number"),
        ("redis://me:1#hunter2@db", "", "takes no ? or #"),
        ("redis://db?password=hunter2", "", "takes no ? or #"),
        ("redis://hunter2@db", "", "a user name but no password"),
        ("redis://:hunter2%ff@db", "", "not UTF-8"),
        ("redis:///0", "", "has no host"),
        ("unix:///run/redis", "", "is not a Redis URL"),
        ("redis://db:1", "sentinels = 'a'", "names the master"),
        ("redis://db", "sentinels = ':hunter2@a'", "HOST:PORT"),
        ("redis://db", "sentinel_username = 'me'", "needs sentinel_"),
        ("redis://db", "cluster_nodes = 'a'", "needs cluster = true"),
        ("redis://db", "cluster = true\nsentinels = 'a'", "not both"),
        (
            "redis://db",
            "cluster = true\nprefix = 'a{}'",
            "not hold {}",
        ),
        ("redis://db", "password = ''", "password: is empty"),
        ("redis://db", "password = 'a'\npassword_file = FILE", "both"),
        ("redis://db", "password_file = 'absent'", "cannot read"),
        ("redis://db", "pasword = 'hunter2'", "did you mean password"),
        ("redis://db", "prefix = 'a b'", "no spaces"),
        ("redis://db", "timeout = 0", "from 0.01 to 60"),
        ("redis://db", "ca_file = FILE", "is not rediss://"),
        ("rediss://db", "ca_file = FILE", "no PEM certificate"),
    ] {
        let keys = keys.replace("FILE", &format!("'{}'", file.path().display()));
        let problems = load(&format!("store = '{url}'\n[redis]\n{keys}"), &[]).unwrap_err();
        assert_eq!(problems.0.len(), 1, "{problems}");
        assert!(problems.0[0].contains(expected), "{url}: {problems}");
        assert!(!problems.0[0].contains("hunter2"), "{problems}");
    }
    let forgotten = load("redis.sentinels = 'a'", &[]).unwrap_err();
    assert!(forgotten.0[0].starts_with("store: is missing"));
}
