//! How the binary's CPU time grows with the number of sites, on Linux: `cargo bench --bench sites`

use std::fs;

use serde_json::{Value, json};

use test_support::{Connection, Server};

const SITES: [usize; 2] = [1_000, 10_000];
const REQUESTS: usize = if cfg!(debug_assertions) {
    1_000
} else {
    20_000
};

/// No-puzzle challenges that any answer passes, so that neither drawing nor work hides a look-up.
const SETTINGS: &str = "workers = 1\n[limits]\nenabled = false\nbase_work = 0.001\nno_puzzle_work = 0.001\nno_puzzle_wait = 0\n";

fn key(site: usize) -> String {
    format!("00000000-0000-4000-9000-{site:012}")
}

fn secret(site: usize) -> String {
    format!("0x1{site:039}")
}

fn config(sites: usize) -> String {
    let block = |site| {
        let (key, secret) = (key(site), secret(site));
        format!("[[site]]\nkey = '{key}'\nsecrets = '{secret}'\nhostnames = 'site{site}.example'\n")
    };
    SETTINGS.to_owned() + &String::from_iter((1..=sites).map(block))
}

/// So far, in ticks of 10 ms. Unlike `schedstat`, it includes the thread that loaded the config and ended.
fn cpu_ms(server: &Server) -> f64 {
    let stat = fs::read_to_string(format!("/proc/{}/stat", server.child.id())).unwrap();
    let (_, after_name) = stat.rsplit_once(')').unwrap();
    let user_and_kernel = after_name.split_whitespace().skip(11).take(2);
    user_and_kernel
        .map(|ticks| ticks.parse::<f64>().unwrap() * 10.0)
        .sum()
}

/// Prints the mean cost of these requests, and returns the replies.
fn measure(
    server: &Server,
    (path, note): (&str, &str),
    bodies: impl Iterator<Item = Value>,
) -> Vec<Value> {
    let (mut connection, before) = (Connection::to(&server.address), cpu_ms(server));
    let replies = Vec::from_iter(bodies.map(|body| connection.post(path, &body).ok()));
    let each = (cpu_ms(server) - before) / replies.len() as f64;
    println!("  {path}{note}: {each:.3} ms");
    replies
}

/// Every request is for the last site, which a scan would find last.
fn run(sites: usize) {
    println!("{sites} sites");
    let config = config(sites);
    let server = Server::start(&config);
    let started = cpu_ms(&server);
    println!("  start: {started:.0} ms");
    server.reload(&config);
    println!("  reload: {:.0} ms", cpu_ms(&server) - started);

    let repeated = |body| std::iter::repeat_n(body, REQUESTS);
    let challenge = json!({ "sitekey": key(sites), "method": "work" });
    let challenges = measure(&server, ("/challenge", ""), repeated(challenge));
    let answer = |challenge: &Value| json!({ "token": challenge["token"], "work": vec![0; 8] });
    let ids = measure(&server, ("/answer", ""), challenges.iter().map(answer));
    let statuses = measure(&server, ("/status", ""), ids.iter().cloned());
    assert!(statuses.iter().all(|status| status["live"] == true));
    let made_up = json!({ "verification_id": "A".repeat(104) });
    measure(&server, ("/status", ", made-up id"), repeated(made_up));

    for (note, site, success) in [(", wrong secret", 0, false), ("", sites, true)] {
        let body =
            |id: &Value| json!({ "secret": secret(site), "response": id["verification_id"] });
        let verdicts = measure(&server, ("/verify", note), ids.iter().map(body));
        assert!(verdicts.iter().all(|verdict| verdict["success"] == success));
    }
}

fn main() {
    SITES.into_iter().for_each(run);
}
