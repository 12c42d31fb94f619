//! A master, its standby and three sentinels.

use crate::certificates::Certificates;
use crate::replica::Replica;
use test_support::{Fault, FaultyProxy, Redis, wait_until};

const URL: &str = "redis://captcha";

struct Group {
    master: Redis,
    standby: Redis,
    sentinels: [Redis; 3],
}

impl Group {
    fn start() -> Self {
        let master = Redis::start("repl-diskless-sync-delay 0");
        let port = master.port;
        let standby = Redis::start(&format!("replicaof 127.0.0.1 {port}"));
        wait_until("the standby is in step", || {
            master
                .ask::<String>(&["INFO", "replication"])
                .contains("state=online")
        });
        // A split vote is repeated after twice the failover timeout.
        let sentinels = [(); 3].map(|()| {
            Redis::sentinel(&format!(
                "sentinel monitor captcha 127.0.0.1 {port} 2
                sentinel down-after-milliseconds captcha 1000
                sentinel failover-timeout captcha 3000"
            ))
        });
        for sentinel in &sentinels {
            wait_until("the sentinels know the group", || {
                sentinel
                    .ask::<String>(&["INFO"])
                    .contains("slaves=1,sentinels=3")
            });
        }
        Self {
            master,
            standby,
            sentinels,
        }
    }

    fn replica(&self) -> Replica {
        let addresses = self
            .sentinels
            .each_ref()
            .map(|one| format!("127.0.0.1:{}", one.port));
        Replica::ready(URL, &format!("redis.sentinels = {addresses:?}"))
    }

    fn until_copied(&self) {
        let keys = |redis: &Redis| {
            let mut keys: Vec<String> = redis.ask(&["KEYS", "*"]);
            keys.sort();
            keys
        };
        wait_until("the standby has it all", || {
            keys(&self.master) == keys(&self.standby)
        });
    }
}

#[test]
fn the_standby_takes_over_from_a_killed_master() {
    let mut group = Group::start();
    let replica = group.replica();
    let (answer, live, spent) = (replica.solved_puzzle(), replica.id(), replica.id());
    assert_eq!(replica.verdict(&spent), "success");
    group.until_copied();

    group.master.kill();
    replica.assert_down(&answer, &live);
    replica.until_ready();

    assert_eq!(replica.verdict(&spent), "timeout-or-duplicate");
    assert_eq!(replica.verdict(&live), "success");
    assert_eq!(replica.verdict(&replica.id_for(&answer)), "success");

    // A sentinel that hangs holds up no new replica, and a running one needs none.
    group.sentinels[0].signal("STOP");
    group.replica().assert_serves();
    group.sentinels.iter_mut().for_each(Redis::kill);
    replica.assert_serves();
}

#[test]
fn a_deposed_master_is_left_while_it_still_takes_writes() {
    let group = Group::start();
    let replica = group.replica();
    // So that the sentinels can neither demote it nor close its connections.
    group
        .master
        .ask::<()>(&["ACL", "SETUSER", "default", "-slaveof", "-replicaof"]);
    wait_until("the failover starts", || {
        let failover = ["SENTINEL", "FAILOVER", "captcha"];
        group.sentinels[0].try_ask::<()>(&failover).is_ok()
    });
    replica.0.wait_for("the sentinels have made", 1);
    replica.until_ready();

    replica.solved_work();
    let challenges = |redis: &Redis| redis.ask::<Vec<String>>(&["KEYS", "*:c:*"]).len();
    assert_eq!(
        [challenges(&group.master), challenges(&group.standby)],
        [0, 1]
    );
    assert!(
        group
            .master
            .ask::<String>(&["INFO"])
            .contains("role:master")
    );
}

/// A lone sentinel, which believes that this is the master.
fn sentinel_of(master: &Redis, epoch: u32) -> Redis {
    Redis::sentinel(&format!(
        "sentinel monitor captcha 127.0.0.1 {} 2\nsentinel config-epoch captcha {epoch}",
        master.port
    ))
}

#[test]
fn an_epoch_lower_than_one_already_seen_is_not_followed() {
    let (old, mut new) = (Redis::start(""), Redis::start(""));
    let (mut stale, mut current) = (sentinel_of(&old, 1), sentinel_of(&new, 2));
    let addresses = [&stale, &current].map(|one| format!("127.0.0.1:{}", one.port));
    stale.kill();
    let replica = Replica::ready(URL, &format!("redis.sentinels = {addresses:?}"));
    current.kill();
    stale.restart();
    new.kill();
    replica.0.wait_for("had epoch 2", 1);
    assert_eq!(replica.status("/readyz"), 503);

    new.restart();
    current.restart();
    replica.until_ready();
    replica.assert_serves();
    assert_eq!(old.ask::<u64>(&["DBSIZE"]), 0);
}

#[test]
fn a_sentinel_is_polled_only_if_it_allows_no_subscription() {
    let master = Redis::start("");
    let sentinel = sentinel_of(&master, 0);
    let [quiet, refusing] = [(); 2].map(|()| FaultyProxy::to(sentinel.port));
    refusing.inject("PSUBSCRIBE", Fault::Refuse);
    let addresses = [&quiet, &refusing].map(|one| format!("127.0.0.1:{}", one.port));
    let _replica = Replica::ready(URL, &format!("redis.sentinels = {addresses:?}"));
    let mut polls = 0;
    wait_until("one has been asked five times", || {
        polls += refusing.take_command_count();
        polls >= 5
    });
    assert_eq!(quiet.take_command_count(), 1);
}

#[test]
fn sentinels_may_have_tls_and_a_password_of_their_own() {
    let certificates = Certificates::new();
    let tls = certificates.for_redis();
    let master = Redis::start(&format!("{tls}\nrequirepass for-data"));
    let sentinel = Redis::sentinel(&format!(
        "{tls}
        requirepass for-sentinels
        sentinel monitor captcha 127.0.0.1 {} 1
        sentinel auth-pass captcha for-data",
        master.port
    ));
    let settings = format!(
        "{}
        redis.sentinels = '127.0.0.1:{}'
        redis.password = 'for-data'
        redis.sentinel_password = 'for-sentinels'",
        certificates.for_service(),
        sentinel.port
    );
    Replica::ready("rediss://captcha", &settings).assert_serves();
    let mistyped = Replica::start("rediss://catpcha", &settings);
    mistyped.0.wait_for("No such master with that name", 1);
}
