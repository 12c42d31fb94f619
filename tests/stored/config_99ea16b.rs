//! The configs of 99ea16b: what its `init` wrote, and the keys and forms that d423895 lacked.

use std::fs;

use serde_json::{Value, json};
use test_support::{Connection, Reply, Server, command, right_answer, seconds_of_work};

use crate::support::{copy_of, serve, text, variables};

const CONFIG: &str = "99ea16b/config";
const INIT: &str = "99ea16b/init";
const FREE_PORT: (&str, &str) = ("SUDOKU_CAPTCHA_CONSOLE_LISTEN", "127.0.0.1:0");
/// The solver then reads the picture, and any numbers count as work.
const EASY: [(&str, &str); 2] = [
    ("SUDOKU_CAPTCHA_DISTORTION", "off"),
    ("SUDOKU_CAPTCHA_LIMITS_BASE_WORK", "0.001"),
];

fn with_every_key() -> Server {
    serve(CONFIG, &["--config", "every-key.toml"], [FREE_PORT])
}

fn challenge(server: &Server, client: &str, body: Value) -> Reply {
    let headers = [
        &format!("X-Real-IP: {client}"),
        "Origin: https://example.com",
        "User-Agent: curl/8",
    ];
    server.request("POST /challenge", &headers, &body.to_string())
}

fn pass(server: &Server, challenge: &Value) -> Value {
    let mut answer = match challenge["kind"].as_str() {
        Some("sudoku") => right_answer(challenge),
        _ => json!({ "token": challenge["token"] }),
    };
    answer["work"] = json!(vec![0; 8]);
    server.post("/answer", &answer)
}

fn verify(server: &Server, secret: &str, pass: &Value) -> Value {
    let fields = json!({ "secret": secret, "response": pass["verification_id"] });
    server.post("/verify", &fields)
}

fn console_status(server: &Server, token: &str) -> u16 {
    let request = format!(
        "GET /console/api/sites HTTP/1.1\r\nHost: a\r\nAuthorization: Bearer {token}\r\n\r\n"
    );
    let address = server.address_after("console is on: open http://");
    Connection::to(&address).ask(request).status
}

#[test]
fn check_accepts_each_file_of_both_releases() {
    let mut checked = 0;
    for name in ["d423895/config", CONFIG, INIT] {
        let folder = copy_of(name);
        let paths = fs::read_dir(&folder).unwrap();
        let paths = paths.map(|file| file.unwrap().path());
        for path in paths.filter(|path| path.extension().is_some_and(|end| end == "toml")) {
            let mut check = command(&folder);
            let output = check.args(["check", "--config"]).arg(&path).output();
            let output = output.unwrap();
            assert!(output.status.success(), "{path:?}: {output:?}");
            checked += 1;
        }
    }
    assert_eq!(checked, 9);
}

#[test]
fn what_init_wrote_serves_its_sites_and_its_console() {
    let config: toml::Table = text("99ea16b/init/starter.toml").parse().unwrap();
    let [first, second] = [0, 1].map(|index| &config["site"][index]);
    let settings = EASY.into_iter().chain([FREE_PORT]);
    let server = serve(INIT, &["--config", "starter.toml"], settings);

    let puzzle = challenge(&server, "", json!({ "sitekey": first["key"] })).ok();
    let pass = pass(&server, &puzzle);
    assert!(pass["receipt"].is_string(), "{pass}");
    let [own, other] = [first, second].map(|site| site["secrets"][0].as_str().unwrap());
    let codes = &verify(&server, other, &pass)["error-codes"];
    assert_eq!(*codes, json!(["invalid-input-response"]));
    assert_eq!(verify(&server, own, &pass)["success"], true);
    let token = config["console_token"].as_str().unwrap();
    assert_eq!(console_status(&server, token), 200);
}

#[test]
fn the_variables_that_new_site_printed_serve_their_site() {
    let site = variables("99ea16b/init/site.env");
    let easy = EASY.map(|(name, value)| (name.into(), value.into()));
    let server = serve(INIT, &[], site.clone().into_iter().chain(easy));
    let body = json!({ "sitekey": site["SUDOKU_CAPTCHA_SITEKEY"] });
    let pass = pass(&server, &server.post("/challenge", &body));
    let verdict = verify(&server, &site["SUDOKU_CAPTCHA_SECRET"], &pass);
    assert_eq!(verdict["success"], true);
}

#[test]
fn each_entry_of_a_list_and_each_country_is_blocked() {
    let server = with_every_key();
    let listed = [1, 16, 31, 40, 42, 50, 60, 70, 80].map(|host| format!("198.18.1.{host}"));
    let others = ["2001:db8:bad:1::1", "198.18.2.1", "2001:db8:feed::1"];
    let abroad = ["198.19.3.1", "198.19.4.1"];
    let listed = listed.iter().map(String::as_str);
    for client in listed.chain(others).chain(abroad) {
        let refusal = challenge(&server, client, json!({}));
        assert_eq!(refusal.error(), "403 blocked", "{client}");
    }
    for client in ["198.18.1.32", "198.18.1.43", "198.19.5.1"] {
        challenge(&server, client, json!({})).ok();
    }
}

#[test]
fn the_other_rules_take_effect() {
    let server = with_every_key();
    for client in ["198.19.1.1", "198.19.2.1"] {
        let puzzle = challenge(&server, client, json!({})).ok();
        assert_eq!(puzzle["kind"], "sudoku");
        assert_eq!(seconds_of_work(&puzzle), 8.0);
    }
    // A list blocks this address, but the site's own rules come first.
    let silent = challenge(&server, "198.18.1.77", json!({})).ok();
    let verdict = verify(&server, "the secret from a file", &pass(&server, &silent));
    assert_eq!(verdict["method"], "silent");
    assert_eq!(verdict["rules"][0], "scripts");
    assert_eq!(verdict["rules"][1], "site-rule-2");
}

#[test]
fn the_mode_the_quota_receipts_and_max_ids_take_effect() {
    let server = with_every_key();
    let calm = pass(&server, &challenge(&server, "198.18.10.1", json!({})).ok());
    let puzzle = challenge(&server, "198.18.11.1", json!({})).ok();
    assert_eq!(puzzle["blanks"].as_array().unwrap().len(), 7);
    assert_eq!(puzzle["expires_in"], 123);
    let solved = pass(&server, &puzzle);
    assert_eq!(solved["expires_in"], 5400);
    let receipt = json!({ "receipt": solved["receipt"] });
    let remembered = pass(&server, &challenge(&server, "198.18.11.1", receipt).ok());

    let verdict = |pass| verify(&server, "the secret from the config", pass);
    assert_eq!(verdict(&remembered)["method"], "remembered");
    assert_eq!(verdict(&solved)["method"], "puzzle");
    assert!(calm["verification_id"].is_string(), "{calm}");
    assert_eq!(verdict(&calm)["error-codes"][0], "timeout-or-duplicate");
}

#[test]
fn a_sites_own_limits_and_the_consoles_keys_take_effect() {
    let server = with_every_key();
    let status = |site| challenge(&server, "203.0.113.2", json!({ "sitekey": site })).status;
    assert_eq!(["first", "six", "six"].map(status), [429, 200, 429]);

    let token = text("99ea16b/config/console-token.txt");
    assert_eq!(console_status(&server, token.trim()), 200);
    let status = |path| Connection::to(&server.address).get(path).status;
    assert_eq!(["/console", "/", "/play"].map(status), [404, 404, 200]);
}
