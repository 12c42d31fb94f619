//! The limit on mailboxes, across replicas.

use serde_json::json;

use crate::replica::Replica;
use test_support::{Connection, Redis, SECRET};

const SETTINGS: &str = "redis.timeout = 60\nlimits.allow = '127.0.0.0/8'";

fn request(id: &str, email: &str) -> String {
    let fields = json!({ "secret": SECRET, "response": id, "email": email });
    let header = format!("\r\nIdempotency-Key: {}\r\n", "1".repeat(32));
    Connection::post_request("/verify", &fields).replacen("\r\n", &header, 1)
}

/// Sends each request to each replica before it reads any reply. Returns the verdicts by request.
fn race(replicas: &[Replica], requests: &[String]) -> Vec<Vec<String>> {
    let send = |request| {
        Vec::from_iter(replicas.iter().map(|replica| {
            let mut connection = Connection::to(&replica.0.address);
            connection.send(request).unwrap();
            connection
        }))
    };
    let verdict = |mut connection: Connection| connection.reply().unwrap().verdict();
    let sent = Vec::from_iter(requests.iter().map(send));
    Vec::from_iter(
        sent.into_iter()
            .map(|tries| tries.into_iter().map(verdict).collect()),
    )
}

#[test]
fn racing_retries_on_three_replicas_agree_and_count_once() {
    let redis = Redis::start("");
    let replicas = [(); 3].map(|()| Replica::ready(&redis.url(), SETTINGS));
    let id = |number: usize| replicas[number % 3].id_for(&replicas[0].solved_work());
    let tagged = |number| format!("rosalind+{number}@shop.example");
    let same = |_| "bertram@shop.example".to_owned();
    for (email, passes) in [(tagged as fn(usize) -> String, 3), (same, 30)] {
        let requests = Vec::from_iter((0..36).map(|number| request(&id(number), &email(number))));
        let verdicts = race(&replicas, &requests);
        let count = |verdict| verdicts.iter().filter(|&all| *all == [verdict; 3]).count();
        assert_eq!(
            [count("success"), count("email-rate-limited")],
            [passes, 36 - passes]
        );
    }

    for key in redis.ask::<Vec<String>>(&["KEYS", "*"]) {
        let value: Option<Vec<u8>> = redis.ask(&["DUMP", &key]);
        let stored = key + &String::from_utf8_lossy(&value.unwrap_or_default());
        assert!(
            !stored.contains("rosalind") && !stored.contains("bertram"),
            "{stored}"
        );
    }
}
