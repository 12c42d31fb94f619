//! Several replicas behave as one service.

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use crate::replica::{NO_LIMITS, Replica, verification};
use test_support::Redis;
use test_support::{Connection, Reply};

fn replicas<const N: usize>(redis: &Redis, settings: &str) -> [Replica; N] {
    [(); N].map(|()| Replica::ready(&redis.url(), settings))
}

/// Sends the request on every connection before it reads any reply.
fn race(racers: &mut [Connection], path: &str, body: &Value) -> Vec<Reply> {
    race_request(racers, &Connection::post_request(path, body))
}

fn race_request(racers: &mut [Connection], request: &str) -> Vec<Reply> {
    racers.rotate_left(1);
    for racer in &mut *racers {
        racer.send(request).unwrap();
    }
    racers
        .iter_mut()
        .map(|racer| racer.reply().unwrap())
        .collect()
}

#[test]
fn of_64_racers_on_three_replicas_exactly_one_wins_each_of_200_tokens_and_ids() {
    let redis = Redis::start("");
    let replicas: [_; 3] = replicas(&redis, NO_LIMITS);
    let mut racers: Vec<_> = (0..64)
        .map(|racer| Connection::to(&replicas[racer % 3].0.address))
        .collect();
    for token in 0..200 {
        let answer = replicas[token % 3].solved_work();
        let mut replies = race(&mut racers, "/answer", &answer);
        replies.retain(|reply| reply.status != 410);
        assert_eq!(replies.len(), 1, "{replies:?}");

        let claim = verification(replies[0].ok()["verification_id"].as_str().unwrap());
        let replies = race(&mut racers, "/verify", &claim);
        let mut verdicts: Vec<_> = replies.iter().map(Reply::verdict).collect();
        verdicts.retain(|verdict| verdict != "timeout-or-duplicate");
        assert_eq!(verdicts, ["success"]);
    }
    let left: Vec<String> = redis.ask(&["KEYS", "*:v1:*:*"]);
    assert_eq!(left, ["sudoku-captcha:v1:d:service-key"]);
}

/// Three replicas whose site has `site_keys`, and 64 connections to them.
fn racers_for_site(redis: &Redis, site_keys: &str) -> ([Replica; 3], Vec<Connection>) {
    let replicas =
        [(); 3].map(|()| Replica::start_with_site_keys(&redis.url(), NO_LIMITS, site_keys));
    replicas.iter().for_each(Replica::until_ready);
    let racers = (0..64).map(|racer| Connection::to(&replicas[racer % 3].0.address));
    let racers = racers.collect();
    (replicas, racers)
}

fn granted_and_declined(replies: &[Reply]) -> [usize; 2] {
    [200, 409].map(|status| replies.iter().filter(|one| one.status == status).count())
}

#[test]
fn of_64_racers_exactly_one_wins_a_receipt_which_redis_does_not_show() {
    let redis = Redis::start("");
    let (replicas, mut racers) = racers_for_site(&redis, "remember = 600");
    for replica in replicas.iter().cycle().take(30) {
        let receipt = replica.post("/answer", &replica.solved_work()).ok()["receipt"].take();
        let text = receipt.as_str().unwrap();
        let forms = [text.into(), URL_SAFE_NO_PAD.decode(text).unwrap()];
        for key in redis.ask::<Vec<String>>(&["KEYS", "*"]) {
            let value: Option<Vec<u8>> = redis.ask(&["DUMP", &key]);
            let held = [key.as_bytes(), &value.unwrap_or_default()].concat();
            for piece in forms.iter().flat_map(|form: &Vec<u8>| form.windows(8)) {
                assert!(!held.windows(8).any(|stored| stored == piece), "{key}");
            }
        }
        let request = json!({ "method": "silent", "receipt": receipt });
        let replies = race(&mut racers, "/challenge", &request);
        assert_eq!(granted_and_declined(&replies), [1, 63]);
    }
}

#[test]
fn replicas_share_one_quota_of_silent_passes() {
    let redis = Redis::start("");
    let (_replicas, mut racers) = racers_for_site(&redis, "mode = 'managed'\nsilent_per_hour = 5");
    let calm = "Host: a\r\nOrigin: https://example.com\r\nUser-Agent: Mozilla/5.0";
    let request = Connection::post_request("/challenge", &json!({ "method": "silent" }));
    let challenges = race_request(&mut racers, &request.replace("Host: a", calm));
    for (racer, challenge) in racers.iter_mut().zip(challenges) {
        let answer = json!({ "token": challenge.ok()["token"], "work": vec![0; 8] });
        racer
            .send(Connection::post_request("/answer", &answer))
            .unwrap();
    }
    let replies = Vec::from_iter(racers.iter_mut().map(|racer| racer.reply().unwrap()));
    assert_eq!(granted_and_declined(&replies), [5, 59]);
}

#[test]
fn any_replica_serves_any_step() {
    let redis = Redis::start("");
    let [one, two, three] = replicas(&redis, "");
    let answer = one.solved_puzzle();
    drop(one);
    let id = two.id_for(&answer);
    assert_eq!(three.post("/answer", &answer).error(), "410 expired");
    assert!(three.is_live(&id));
    assert_eq!(three.verdict(&id), "success");
    assert!(!two.is_live(&id));
    assert_eq!(two.verdict(&id), "timeout-or-duplicate");
}

#[test]
fn a_retry_with_the_same_key_passes_on_any_replica() {
    let redis = Redis::start("");
    let [one, two] = replicas(&redis, "");
    let id = one.id();
    let verify = |replica: &Replica, digit: &str| replica.verify_with_key(&id, &digit.repeat(32));
    let first = verify(&one, "0");
    assert_eq!(first.verdict(), "success");
    assert!(!two.is_live(&id));
    assert_eq!(verify(&two, "1").verdict(), "timeout-or-duplicate");
    assert_eq!(two.verdict(&id), "timeout-or-duplicate");
    assert_eq!(verify(&two, "0").json(), first.json());
}

#[test]
fn replicas_share_one_allowance() {
    let redis = Redis::start("");
    let replicas: [_; 3] = replicas(&redis, "limits.burst = 5\nlimits.per_hour = 1");
    let mut racers: Vec<_> = (0..30)
        .map(|racer| Connection::to(&replicas[racer % 3].0.address))
        .collect();
    let replies = race(&mut racers, "/challenge", &json!({}));
    let count = |status| {
        replies
            .iter()
            .filter(|reply| reply.status == status)
            .count()
    };
    assert_eq!([count(200), count(429)], [5, 25]);
}

#[test]
fn prefixes_and_databases_keep_deployments_apart() {
    let redis = Redis::start("");
    let ours = Replica::ready(&redis.url(), "");
    let id = ours.id();
    for (database, settings) in [("", "redis.prefix = 'staging:'"), ("/1", "")] {
        let other = Replica::ready(&(redis.url() + database), settings);
        assert_eq!(other.verdict(&id), "timeout-or-duplicate");
        other.assert_serves();
    }
    assert_eq!(ours.verdict(&id), "success");
}
