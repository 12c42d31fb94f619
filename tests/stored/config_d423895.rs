//! Each key of a config for d423895 takes effect, from the file and from variables alike.

use std::fs;

use serde_json::{Value, json};
use test_support::{
    Connection, Reply, Server, command, decode_data_url, right_answer, seconds_of_work,
};

use crate::support::{copy_of, path, serve, variables};

const CONFIG: &str = "d423895/config";
const VARIABLES: &str = "d423895/config/every-key.env";

fn from_file() -> Server {
    serve::<&str>(CONFIG, &["--config", "every-key.toml"], [])
}

fn from_file_and_from_variables(test: impl Fn(&Server)) {
    test(&from_file());
    test(&serve(CONFIG, &[], variables(VARIABLES)));
}

fn challenge(server: &Server, client: &str, body: Value) -> Reply {
    let header = format!("CF-Connecting-IP: {client}");
    server.request("POST /challenge", &[&header], &body.to_string())
}

fn puzzle(server: &Server, client: &str) -> Reply {
    challenge(server, client, json!({}))
}

fn no_puzzle(server: &Server, client: &str) -> Reply {
    challenge(server, client, json!({ "method": "work" }))
}

/// The wait has shrunk from `seconds` by as long as the test has run.
#[track_caller]
fn assert_limited(reply: &Reply, seconds: u32) {
    assert_eq!(reply.error(), "429 rate-limited");
    let wait: u32 = reply.header("retry-after").parse().unwrap();
    assert!((seconds / 2 + 1..=seconds).contains(&wait), "{wait} s");
}

fn status(server: &Server, path: &str) -> u16 {
    Connection::to(&server.address).get(path).status
}

#[test]
fn the_top_level_keys_take_effect() {
    from_file_and_from_variables(|server| {
        assert_eq!([status(server, "/"), status(server, "/play")], [200, 404]);
        let test_key = json!({ "sitekey": "00000000-0000-4000-8000-000000000001" });
        let challenge = server.post("/challenge", &test_key);
        assert_eq!(challenge["kind"], "test");
        assert_eq!(challenge["expires_in"], 123);
        let pass = server.post("/answer", &json!({ "token": challenge["token"] }));
        assert_eq!(pass["expires_in"], 456);
        server.wait_for(r#""level":"DEBUG""#, 1);

        for _ in 0..40 {
            server.post("/challenge", &test_key);
        }
        let metrics = server.metrics();
        let at_max_live = "sudoku_captcha_live_entries{entry=\"challenge\"} 20\n";
        assert!(metrics.contains(at_max_live), "{metrics}");
    });
}

/// With the default, the client would give up first.
#[test]
fn idle_timeout_takes_effect() {
    let server = from_file();
    let mut connection = Connection::to(&server.address);
    connection.get("/healthz");
    assert!(connection.reply().is_none());
}

#[test]
fn the_first_sites_keys_take_effect() {
    let sheet = image::open(path("d423895/config/sheet.png"))
        .unwrap()
        .into_luma8();
    from_file_and_from_variables(|server| {
        for (origin, secret) in [
            ("https://example.com", "the secret from the config"),
            ("https://a.xn--bcher-kva.example", "the secret from a file"),
            ("http://[::1]:3000", "the secret from a UTF-16 file"),
        ] {
            let headers = [
                &format!("Origin: {origin}"),
                "CF-Connecting-IP: 203.0.113.1",
            ];
            let challenge = server.request("POST /challenge", &headers, "").ok();
            assert_eq!(challenge["blanks"].as_array().unwrap().len(), 7);
            assert_shows_the_sheet(&challenge, &sheet);
            let mut answer = right_answer(&challenge);
            answer["work"] = json!(vec![0; 8]);
            let id = &server.post("/answer", &answer)["verification_id"];
            let fields = json!({ "secret": secret, "response": id, "sitekey": "first" });
            assert_eq!(server.post("/verify", &fields)["success"], true, "{secret}");
        }
    });
}

/// Undistorted candidates differ from the sheet only along the edges of its letters.
fn assert_shows_the_sheet(challenge: &Value, sheet: &image::GrayImage) {
    let strip = decode_data_url(&challenge["candidates"]);
    assert_eq!(strip.dimensions(), sheet.dimensions());
    let differs = |(x, y, pixel): &(u32, u32, &image::LumaA<u8>)| {
        (pixel[0] < 128 && pixel[1] > 128) != (sheet[(*x, *y)][0] < 128)
    };
    let differing = strip.enumerate_pixels().filter(differs).count();
    assert!(differing < sheet.len() / 50, "{differing} pixels differ");
}

#[test]
fn the_file_reads_the_same_in_each_encoding() {
    let folder = copy_of(CONFIG);
    let [plain, others @ ..] = ["", ".utf-8-bom", ".utf-16le", ".utf-16be"].map(|encoding| {
        let file = format!("every-key{encoding}.toml");
        let output = command(&folder).args(["check", "--config", &file]).output();
        let printed = String::from_utf8(output.unwrap().stdout).unwrap();
        printed.replace(&file, "")
    });
    assert!(plain.contains("*.xn--bcher-kva.example"), "{plain}");
    assert_eq!(others.each_ref(), [&plain; 3]);
}

#[test]
fn the_other_sites_keys_take_effect() {
    let server = from_file();
    let six = server.post("/challenge", &json!({ "sitekey": "six" }));
    assert_eq!(six["size"], 6);
    assert_eq!(six["blanks"].as_array().unwrap().len(), 12);
    assert_eq!(
        [&six["work"], &six["no_puzzle"]],
        [&json!(null), &json!(false)]
    );
    let matching = server.post("/challenge", &json!({ "sitekey": "match" }));
    assert_eq!(matching["kind"], "match");
}

#[test]
fn a_clients_limits_take_effect() {
    from_file_and_from_variables(|server| {
        for seconds in [0.0, 0.0, 2.0, 4.5] {
            assert_eq!(seconds_of_work(&puzzle(server, "192.0.2.1").ok()), seconds);
        }
        assert_limited(&puzzle(server, "192.0.2.1"), 1800);

        no_puzzle(server, "192.0.2.2").ok();
        assert_limited(&no_puzzle(server, "192.0.2.2"), 900);
        no_puzzle(server, "2001:db8:1:1::1").ok();
        no_puzzle(server, "2001:db8:1:2::1").ok();
        assert_limited(&no_puzzle(server, "2001:db8:1:3::1"), 450);

        for denied in ["203.0.113.2", "2001:db8:dead::1"] {
            assert_limited(&puzzle(server, denied), 3600);
        }
        for _ in 0..2 {
            no_puzzle(server, "203.0.113.1").ok();
        }
    });
}

#[test]
fn a_sites_limits_take_effect() {
    from_file_and_from_variables(|server| {
        let token = &no_puzzle(server, "192.0.2.1").ok()["token"];
        let pass = server.post("/answer", &json!({ "token": token, "work": vec![0; 8] }));
        assert!(pass["verification_id"].is_string(), "{pass}");

        assert_eq!(seconds_of_work(&puzzle(server, "192.0.2.2").ok()), 3.0);
        let challenge = no_puzzle(server, "192.0.2.3").ok();
        assert_eq!(seconds_of_work(&challenge), 4.5);
        assert_eq!(challenge["wait"], 33);
    });
}

/// This reaches the variables whose effect no reply shows.
#[test]
fn every_variable_is_read() {
    let folder = copy_of(CONFIG);
    let others = [
        "SITEKEY",
        "SECRET",
        "SECRET_FILE",
        "REDIS_PASSWORD",
        "REDIS_SENTINEL_PASSWORD",
    ];
    let others = others.map(|name| format!("SUDOKU_CAPTCHA_{name}"));
    let names = variables(VARIABLES).into_keys();
    for name in names.chain(others).chain(["PORT".into()]) {
        let output = command(&folder).arg("check").env(&name, "@\u{1}").output();
        let stderr = String::from_utf8(output.unwrap().stderr).unwrap();
        assert!(stderr.contains(&format!("{name}: ")), "{name}: {stderr}");
    }
}

#[test]
fn a_files_paths_start_from_its_folder() {
    let folder = copy_of(CONFIG);
    let elsewhere = folder.path().join("elsewhere");
    fs::create_dir(&elsewhere).unwrap();
    let mut check = command(&folder);
    check.current_dir(elsewhere);
    let output = check
        .args(["check", "--config", "../every-key.toml"])
        .output()
        .unwrap();
    assert!(output.status.success(), "{output:?}");
}

#[test]
fn check_accepts_every_form_of_the_store_url() {
    let folder = copy_of(CONFIG);
    for url in [
        "MEMORY",
        "REDIS://DB.invalid",
        "redis://db.invalid/",
        "redis://my_db.invalid/3/",
        "redis://0.0.0.0:6379",
        "redis://[::1]:7000/3",
        "redis://:password@db.invalid",
        "valkey://user:p%40ss%2Fw%C3%B6rd@db.invalid",
    ] {
        let mut check = command(&folder);
        let output = check.arg("check").env("SUDOKU_CAPTCHA_STORE", url).output();
        assert!(output.unwrap().status.success(), "{url}");
    }
}
