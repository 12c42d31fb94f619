//! A gate's passes: on replicas, over restarts, and when Redis fails or loses writes.

use serde_json::json;
use test_support::{Redis, wait_until};

use crate::lost_writes::cut_off;
use crate::replica::{Replica, documented_user};

const HOST: &str = "X-Forwarded-Host: example.com";

fn gated(url: &str) -> Replica {
    let replica =
        Replica::start_with_site_keys(url, "", "gate = { requests = 8, open_per_minute = 1 }");
    replica.until_ready();
    replica
}

impl Replica {
    /// The `Cookie` header of a new pass.
    fn pass(&self) -> String {
        let body = json!({ "verification_id": self.id_for(&self.solved_work()) });
        let reply = self
            .0
            .request("POST /gate/first/pass", &[HOST], &body.to_string());
        assert_eq!(reply.status, 204, "{reply:?}");
        format!(
            "Cookie: {}",
            reply.header("set-cookie").split(';').next().unwrap()
        )
    }

    fn check(&self, uri: &str, header: &str) -> u16 {
        let uri = format!("X-Forwarded-Uri: {uri}");
        self.0
            .request("GET /gate/first/check", &[HOST, &uri, header], "")
            .status
    }

    /// How many of 20 requests are admitted.
    fn admitted(&self, cookie: &str) -> usize {
        (0..20).filter(|_| self.check("/", cookie) == 204).count()
    }

    fn until_it_checks(&self, cookie: &str) -> u16 {
        let mut status = 503;
        wait_until("the replica has its connection", || {
            status = self.check("/", cookie);
            status != 503
        });
        status
    }
}

#[test]
fn replicas_share_a_budget_and_the_limit_on_open_paths() {
    let redis = Redis::start(documented_user());
    let url = redis.url().replace("//", "//captcha:PASSWORD@");
    let replicas = [(); 2].map(|()| gated(&url));
    let cookie = replicas[0].pass();
    let racers = std::thread::scope(|scope| {
        let racers = replicas
            .each_ref()
            .map(|replica| scope.spawn(|| replica.admitted(&cookie)));
        racers.map(|racer| racer.join().unwrap())
    });
    assert_eq!(racers.iter().sum::<usize>(), 10);

    let from = "X-Forwarded-For: 192.0.2.1";
    let statuses = [0, 1, 0, 1, 0, 1].map(|n| replicas[n].check("/robots.txt", from));
    assert_eq!(statuses, [204, 204, 204, 204, 204, 403]);
}

#[test]
fn refusals_store_nothing() {
    let redis = Redis::start("");
    let replica = gated(&redis.url());
    let cookie = replica.pass();
    assert_eq!(replica.admitted(&cookie), 10);
    let keys = || redis.ask::<Vec<String>>(&["KEYS", "*:[cgimqr]:*"]).len();
    let before = keys();
    for n in 0..100 {
        let made_up = format!("Cookie: sudoku-captcha-gate={n:048}");
        for header in [&cookie, &made_up, &format!("X-Forwarded-For: 198.51.{n}.1")] {
            assert_eq!(replica.check(&format!("/{n}"), header), 401);
        }
    }
    assert!((1..=before).contains(&keys()));
}

#[test]
fn the_gate_is_shut_while_redis_is_down_and_its_snapshot_revives_no_budget() {
    let mut redis = Redis::start("");
    let replica = gated(&redis.url());
    let cookie = replica.pass();
    redis.ask::<()>(&["SAVE"]);
    assert_eq!(replica.admitted(&cookie), 10);
    redis.kill();
    assert_eq!(replica.check("/", &cookie), 503);
    redis.restart();
    assert_eq!(redis.ask::<Vec<String>>(&["KEYS", "*:g:*"]).len(), 1);
    assert_eq!(replica.until_it_checks(&cookie), 401);
    assert_eq!(replica.admitted(&replica.pass()), 10);
}

#[test]
fn a_standby_that_missed_the_draws_revives_no_budget() {
    let master = Redis::start("repl-diskless-sync-delay 0");
    let standby = Redis::start(&format!("replicaof 127.0.0.1 {}", master.port));
    let replica = gated(&master.url());
    let cookie = replica.pass();
    wait_until("the standby has the budget", || {
        !standby.ask::<Vec<String>>(&["KEYS", "*:g:*"]).is_empty()
    });
    cut_off(&standby, &master);
    assert_eq!(replica.admitted(&cookie), 10);
    standby.ask::<()>(&["REPLICAOF", "NO", "ONE"]);
    let refusal = ["X-Forwarded-Uri: /", HOST, &cookie];
    let reply = gated(&standby.url())
        .0
        .request("GET /gate/first/check", &refusal, "");
    assert_eq!(reply.header("sudoku-captcha-refusal"), "ran-out");
}

#[test]
fn a_budget_outlasts_a_clean_restart_and_no_crash_brings_back_what_was_spent() {
    let redis = Redis::start("");
    for (store, left_after_crash) in [("memory".into(), 0), (redis.url(), 8)] {
        let mut replica = gated(&store);
        let (kept, crashed) = (replica.pass(), replica.pass());
        assert_eq!(
            [&kept, &crashed].map(|cookie| replica.check("/", cookie)),
            [204; 2]
        );
        replica.0.restart();
        replica.until_ready();
        assert_eq!(replica.admitted(&kept), 9);
        assert_eq!(replica.check("/", &crashed), 204);
        replica.0.kill();
        replica.0.start_again();
        replica.until_ready();
        assert_eq!(
            [&kept, &crashed].map(|cookie| replica.admitted(cookie)),
            [0, left_after_crash]
        );
    }
}
