//! A payment for a challenge is good once, on any replica and whatever Redis loses.

use test_support::{CROWDED, Redis, paid_request, two_sites, wait_until};

use crate::faketime;
use crate::replica::Replica;

#[test]
fn a_payment_is_good_once_on_a_replica_with_another_clock() {
    let redis = Redis::start("");
    let url = redis.url();
    let settings =
        format!("store = '{url}'\nredis.timeout = 60\nlimits.base_work = 0.001\n{CROWDED}");
    let [behind, ahead] = [-600, 600].map(|offset| {
        let replica = Replica(faketime::launch(offset, &two_sites(&settings)));
        replica.until_ready();
        replica
    });
    for (issuer, checker) in [(&behind, &ahead), (&ahead, &behind)] {
        let request = paid_request(&issuer.0.address);
        let statuses = [checker, issuer].map(|replica| replica.post("/challenge", &request).status);
        assert_eq!(statuses, [200, 429]);
    }
}

#[test]
fn a_snapshot_does_not_revive_a_payment() {
    let mut redis = Redis::start("");
    let replica = Replica::ready(&redis.url(), CROWDED);
    let request = paid_request(&replica.0.address);
    redis.ask::<()>(&["SAVE"]);
    replica.post("/challenge", &request).ok();
    redis.kill();
    redis.restart();
    let mut status = 0;
    wait_until("the replica has its connection", || {
        status = replica.post("/challenge", &request).status;
        status != 503
    });
    assert_eq!(status, 429);
    let fresh = paid_request(&replica.0.address);
    replica.post("/challenge", &fresh).ok();
}
