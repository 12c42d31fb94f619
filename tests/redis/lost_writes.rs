//! Nothing spent comes back when Redis loses writes. failover.rs and cluster.rs have real failovers.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{Sender, channel};
use std::time::Duration;

use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};
use test_support::{Redis, wait_until};

use crate::replica::{NO_LIMITS, Replica, documented_user, verification};

/// A replica whose first site gives receipts.
pub fn remembering(url: &str, settings: &str) -> Replica {
    let settings = format!("{NO_LIMITS}\n{settings}");
    let replica = Replica::start_with_site_keys(url, &settings, "remember = 600");
    replica.until_ready();
    replica
}

/// Lets the standby catch up, and then keeps all further writes from it.
pub fn cut_off(standby: &Redis, master: &Redis) {
    let offset = master.figure("master_repl_offset");
    wait_until("the standby has it all", || {
        standby.figure("master_repl_offset") >= offset
    });
    master.ask::<()>(&["ACL", "SETUSER", "default", "-psync", "-sync"]);
    master.ask::<()>(&["CLIENT", "KILL", "TYPE", "replica"]);
}

/// One of each thing that is good once.
pub struct Held {
    answer: Value,
    id: String,
    retried_id: String,
    trade: Value,
}

impl Held {
    pub fn from(replica: &Replica) -> Self {
        let pass = replica.post("/answer", &replica.solved_work()).ok();
        Self {
            answer: replica.solved_work(),
            id: pass["verification_id"].as_str().unwrap().into(),
            retried_id: replica.id_for(&replica.solved_work()),
            trade: json!({ "method": "silent", "receipt": pass["receipt"] }),
        }
    }

    fn try_each(&self, replica: &Replica, idempotency_digit: &str) -> ([u16; 2], [String; 2]) {
        let retried = replica.verify_with_key(&self.retried_id, &idempotency_digit.repeat(32));
        let requests = [("/answer", &self.answer), ("/challenge", &self.trade)];
        (
            requests.map(|(path, body)| replica.post(path, body).status),
            [replica.verdict(&self.id), retried.verdict()],
        )
    }

    pub fn spend(&self, replica: &Replica) {
        let (statuses, verdicts) = self.try_each(replica, "1");
        assert_eq!(statuses, [200; 2]);
        assert_eq!(verdicts, ["success"; 2]);
    }

    /// Also checks that `redis` has ids again, or the rest would prove nothing.
    pub fn assert_void(&self, replica: &Replica, redis: &Redis) {
        assert!(redis.ask::<Vec<String>>(&["KEYS", "*:i:*"]).len() >= 2);
        let status = json!({ "verification_id": self.id });
        wait_until("the replica has its connection", || {
            replica.post("/status", &status).status == 200
        });
        assert!(!replica.is_live(&self.id));
        let (statuses, verdicts) = self.try_each(replica, "2");
        assert_eq!(statuses, [410, 409]);
        assert_eq!(verdicts, ["timeout-or-duplicate"; 2]);
        replica.assert_serves();
    }
}

/// Kills Redis, which then loads what it has saved.
fn crash(redis: &mut Redis) {
    redis.kill();
    redis.restart();
}

#[test]
fn a_snapshot_revives_nothing_however_often_it_is_loaded_and_whoever_asks() {
    let without_info = documented_user().replace(" +info", "");
    for (settings, login) in [
        ("", "//"),
        (documented_user(), "//captcha:PASSWORD@"),
        (&without_info, "//captcha:PASSWORD@"),
        ("rename-command INFO ''", "//"),
    ] {
        let mut redis = Redis::start(settings);
        let url = redis.url().replace("//", login);
        let [one, two] = [(); 2].map(|()| remembering(&url, ""));
        let held = Held::from(&one);
        redis.ask::<()>(&["SAVE"]);
        held.spend(&two);

        crash(&mut redis);
        for replica in [one, two] {
            held.assert_void(&replica, &redis);
            // Those tries have deleted the records, and the snapshot has them still.
            crash(&mut redis);
            held.assert_void(&remembering(&url, ""), &redis);
            crash(&mut redis);
        }
    }
}

#[test]
fn an_append_only_file_without_its_end_revives_nothing() {
    let mut redis = Redis::start("appendonly yes\nappendfsync always");
    let replica = remembering(&redis.url(), "");
    let held = Held::from(&replica);
    let (_, folder): (String, String) = redis.ask(&["CONFIG", "GET", "dir"]);
    let names = ["appendonlydir/appendonly.aof.1.incr.aof", "appendonly.aof"];
    let paths = names.map(|name| std::path::Path::new(&folder).join(name));
    let path = paths.iter().find(|path| path.exists()).unwrap();
    let before = std::fs::read(path).unwrap();
    held.spend(&replica);

    redis.kill();
    std::fs::write(path, before).unwrap();
    redis.restart();
    held.assert_void(&remembering(&redis.url(), ""), &redis);
}

/// So it is behind a hosted service's proxy, which keeps its clients' connections through a failover.
#[test]
fn a_loss_is_noticed_even_if_the_connection_survives() {
    let master = Redis::start("repl-diskless-sync-delay 0");
    let standby = Redis::start(&format!(
        "repl-diskless-sync-delay 0\nreplicaof 127.0.0.1 {}",
        master.port
    ));
    let until_linked = |redis: &Redis| {
        wait_until("it has its master's data", || {
            redis
                .ask::<String>(&["INFO"])
                .contains("master_link_status:up")
        });
    };
    until_linked(&standby);
    let mut replica = remembering(&master.url(), "");
    let held = Held::from(&replica);
    cut_off(&standby, &master);
    held.spend(&replica);

    // The service is frozen, so that it cannot see the server being a standby for a moment.
    test_support::signal(replica.0.child.id(), "STOP");
    standby.ask::<()>(&["REPLICAOF", "NO", "ONE"]);
    master.ask::<()>(&["REPLICAOF", "127.0.0.1", &standby.port.to_string()]);
    until_linked(&master);
    master.ask::<()>(&["REPLICAOF", "NO", "ONE"]);
    test_support::signal(replica.0.child.id(), "CONT");
    held.assert_void(&replica, &master);
    assert!(!replica.0.stop().contains("lost the connection"));
}

/// A standby has its master's replication id, so the generation alone would not stop this.
#[test]
fn a_deposed_master_that_still_takes_writes_spends_nothing() {
    let deposed = Redis::start("replica-read-only no");
    let master = Redis::start("repl-diskless-sync-delay 0");
    let [left_behind, current] = [&deposed, &master].map(|redis| remembering(&redis.url(), ""));
    deposed.ask::<()>(&["REPLICAOF", "127.0.0.1", &master.port.to_string()]);
    wait_until("it has its master's data", || {
        let info: String = deposed.ask(&["INFO"]);
        info.contains("master_link_status:up")
    });
    let id = current.id();
    cut_off(&deposed, &master);
    assert_eq!(current.verdict(&id), "success");
    left_behind.assert_unavailable("/verify", &verification(&id));
    left_behind.assert_unusable("is a standby");
}

#[test]
fn a_new_replica_or_connection_voids_nothing_unless_redis_hides_its_replication_id() {
    let redis = Redis::start("save 3600 1\nappendonly yes\nmaxmemory 16mb");
    let held = Held::from(&remembering(&redis.url(), ""));
    let mut replica = remembering(&redis.url(), "");
    assert!(!replica.0.log().contains("WARN"));
    redis.ask::<()>(&["CLIENT", "KILL", "TYPE", "normal"]);
    replica.0.wait_for("connected to Redis", 2);
    held.spend(&replica);

    redis.ask::<()>(&["ACL", "SETUSER", "default", "-info"]);
    let held = Held::from(&replica);
    replica = remembering(&redis.url(), "");
    replica.0.wait_for("each new connection voids", 1);
    held.assert_void(&replica, &redis);
}

#[test]
fn limits_outlive_a_restart() {
    let mut redis = Redis::start("appendonly yes\nappendfsync always");
    let replica = Replica::ready(&redis.url(), "limits.burst = 1\nlimits.per_hour = 1");
    replica.solved_puzzle();
    crash(&mut redis);
    replica.0.wait_for("connected to Redis", 2);
    assert_eq!(replica.post("/challenge", &json!({})).status, 429);
}

/// A request that passed, and so must never pass again.
type Spent = (&'static str, Value);

/// Goes through a visit, up to the first failure. Each step waits, so that a snapshot can fall in between.
fn visit(replica: &Replica, spent: &Sender<Spent>) -> Option<()> {
    let spend = |path, body: Value| {
        std::thread::sleep(Duration::from_millis(3));
        let reply = replica.post(path, &body);
        let has_passed = reply.status == 200 && reply.json()["success"] != false;
        has_passed.then(|| spent.send((path, body)).map(|()| reply.json()).unwrap())
    };
    let challenge = replica
        .post("/challenge", &json!({ "method": "work" }))
        .json();
    let pass = spend(
        "/answer",
        json!({ "token": challenge.get("token")?, "work": vec![0; 8] }),
    )?;
    spend("/verify", verification(pass["verification_id"].as_str()?))?;
    spend(
        "/challenge",
        json!({ "method": "silent", "receipt": pass["receipt"] }),
    )
    .map(drop)
}

/// `KILLS=200 tests/redis/run random_moments --nocapture` prints the figure in the docs.
#[test]
fn kills_at_random_moments_under_load_revive_nothing() {
    let kills = std::env::var("KILLS").map_or(50, |kills| kills.parse().unwrap());
    let (mut redis, rng) = (Redis::start(""), &mut StdRng::seed_from_u64(1));
    let replicas = [(); 2].map(|()| remembering(&redis.url(), ""));
    let (mut replayed, mut revived) = (0, 0);
    for kill in 0..kills {
        let ((sender, spent), is_over) = (channel(), AtomicBool::new(false));
        let first = std::thread::scope(|scope| {
            for replica in replicas.iter().cycle().take(6) {
                scope.spawn(|| {
                    while !is_over.load(SeqCst) {
                        visit(replica, &sender);
                    }
                });
            }
            let mut pause = || std::thread::sleep(Duration::from_millis(rng.random_range(10..80)));
            pause();
            redis.ask::<()>(&["SAVE"]);
            pause();
            // However slow the machine is, each round has something to replay.
            let first = [(); 2].map(|()| spent.recv_timeout(Duration::from_secs(60)));
            redis.kill();
            is_over.store(true, SeqCst);
            first.map(Result::unwrap)
        });
        redis.restart();
        // The replays start at once, so the first that Redis gets follows right after the connection.
        for (path, body) in first.into_iter().chain(spent.try_iter()) {
            wait_until("a replay gets its answer", || {
                let reply = replicas[kill % 2].post(path, &body);
                revived += usize::from(reply.status == 200 && reply.json()["success"] != false);
                reply.status != 503
            });
            replayed += 1;
        }
        replicas.iter().for_each(Replica::until_ready);
    }
    println!("{revived} of {replayed} replays passed, over {kills} kills");
    assert!(replayed > kills);
    assert_eq!(revived, 0);
}
