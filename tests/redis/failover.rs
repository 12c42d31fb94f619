//! A master, its standby and three sentinels.

use crate::certificates::Certificates;
use crate::lost_writes::{Held, cut_off, remembering};
use crate::replica::Replica;
use test_support::{Redis, wait_until};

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
}

fn replica(sentinels: &[Redis]) -> Replica {
    let addresses = Vec::from_iter(
        sentinels
            .iter()
            .map(|one| format!("127.0.0.1:{}", one.port)),
    );
    remembering(URL, &format!("redis.sentinels = {addresses:?}"))
}

#[test]
fn a_lagging_standby_takes_over_from_a_killed_master_and_revives_nothing() {
    let mut group = Group::start();
    let [replica, _other] = [(); 2].map(|()| replica(&group.sentinels));
    let (held, live) = (Held::from(&replica), replica.id());
    let answer = replica.solved_puzzle();
    cut_off(&group.standby, &group.master);
    held.spend(&replica);

    group.master.kill();
    replica.assert_down(&answer, &live);
    // Only now, so that the outage can be seen, and no earlier stall counts as one.
    for sentinel in &group.sentinels {
        sentinel.ask::<()>(&[
            "SENTINEL",
            "SET",
            "captcha",
            "down-after-milliseconds",
            "1000",
        ]);
    }
    replica.until_ready();
    held.assert_void(&replica, &group.standby);

    // A sentinel that hangs holds up no new replica, and a running one needs none.
    group.sentinels[0].signal("STOP");
    self::replica(&group.sentinels).assert_serves();
    group.sentinels.iter_mut().for_each(Redis::kill);
    replica.assert_serves();
}

#[test]
fn a_deposed_master_is_left_while_it_still_takes_writes() {
    let group = Group::start();
    let replica = replica(&group.sentinels);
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
fn a_lower_epoch_is_followed_only_once_the_master_has_failed() {
    let (other, mut master) = (Redis::start(""), Redis::start(""));
    let mut sentinels = [sentinel_of(&other, 1), sentinel_of(&master, 2)];
    sentinels[0].kill();
    let replica = replica(&sentinels);
    sentinels[1].kill();
    sentinels[0].restart();
    wait_until("the service has asked a few times", || {
        let clients: String = sentinels[0].ask(&["CLIENT", "LIST"]);
        clients
            .lines()
            .any(|client| client.contains("cmd=sentinel") && !client.contains("age=0 "))
    });
    replica.assert_serves();
    assert_eq!(other.ask::<u64>(&["DBSIZE"]), 0);

    // To the service, this looks like sentinels that were set up anew.
    master.kill();
    replica.0.wait_for("connected to Redis", 2);
    replica.assert_serves();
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
