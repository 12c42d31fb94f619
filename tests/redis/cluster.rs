//! Three masters. The conformance suite runs on them in src/store/redis.

use test_support::{Cluster, Fault, FaultyProxy, Redis, free_port};

use crate::certificates::Certificates;
use crate::lost_writes::{Held, cut_off, remembering};
use crate::replica::{NO_LIMITS, Replica, documented_user, verification};

const CLUSTER: &str = "redis.cluster = true";

fn count(redis: &Redis, pattern: &str) -> usize {
    redis.ask::<Vec<String>>(&["KEYS", pattern]).len()
}

#[test]
fn a_lagging_standby_takes_over_from_the_killed_master_that_the_url_names() {
    let mut cluster = Cluster::start();
    let standby = cluster.add_standby(&cluster.masters[0]);
    let replica = remembering(&cluster.masters[0].url(), CLUSTER);
    let (held, answer, live) = (Held::from(&replica), replica.solved_puzzle(), replica.id());
    for (master, entry) in cluster.masters.iter().zip(["*:i:*", "*:c:*"]) {
        assert!(count(master, entry) > 0, "{entry}");
    }
    cut_off(&standby, &cluster.masters[0]);
    held.spend(&replica);

    // Only now, so that no stall during the steps above counts as a failure.
    for node in cluster.masters.iter().chain([&standby]) {
        node.ask::<()>(&["CONFIG", "SET", "cluster-node-timeout", "1500"]);
    }
    // Held back, so that the outage can be seen.
    standby.ask::<()>(&["CONFIG", "SET", "cluster-replica-no-failover", "yes"]);
    cluster.masters[0].kill();
    replica.assert_unavailable("/verify", &verification(&live));
    assert_eq!(replica.status("/readyz"), 503);
    standby.ask::<()>(&["CONFIG", "SET", "cluster-replica-no-failover", "no"]);
    replica.until_ready();

    held.assert_void(&replica, &standby);
    // Challenges are on another master, which has lost nothing.
    assert_eq!(replica.verdict(&replica.id_for(&answer)), "success");

    let others = format!(
        "{CLUSTER}\nredis.cluster_nodes = '127.0.0.1:{}'",
        standby.port
    );
    Replica::ready(&cluster.masters[0].url(), &others).assert_serves();
}

#[test]
fn the_service_follows_a_slot_to_another_master() {
    let cluster = Cluster::start();
    let replica = Replica::ready(&cluster.masters[1].url(), CLUSTER);
    let (id, answer) = (replica.id(), replica.solved_puzzle());
    let finish = cluster.move_slot("{ids}", 0, 2);
    replica.assert_unavailable("/verify", &verification(&id));
    finish();
    replica.until_ready();
    assert_eq!(replica.verdict(&id), "timeout-or-duplicate");
    assert_eq!(replica.verdict(&replica.id_for(&answer)), "success");
    replica.assert_serves();
}

#[test]
fn a_take_that_is_cut_off_is_not_sent_again() {
    let mut node = Cluster::of_one();
    let proxy = FaultyProxy::to(node.port);
    node.ask::<()>(&[
        "CONFIG",
        "SET",
        "cluster-announce-port",
        &proxy.port.to_string(),
    ]);
    // Redis 6.0 reads that only at start.
    node.ask::<()>(&["CONFIG", "REWRITE"]);
    node.kill();
    node.restart();
    let replica = Replica::ready(&proxy.url(), &format!("{CLUSTER}\n{NO_LIMITS}"));
    for (fault, verdict) in [
        (Fault::CutCommand, "success"),
        (Fault::CutReply, "timeout-or-duplicate"),
    ] {
        let id = replica.id();
        proxy.take_command_count();
        proxy.inject(":i:", fault);
        replica.assert_unavailable("/verify", &verification(&id));
        replica.until_ready();
        assert_eq!(proxy.take_command_count(), 1);
        assert_eq!(replica.verdict(&id), verdict);
    }
}

#[test]
fn nodes_that_announce_addresses_may_show_a_certificate_for_the_urls_host() {
    let certificates = Certificates::new();
    certificates.issue_for("localhost");
    certificates.issue_for("other.example");
    let tls = certificates
        .for_redis()
        .replace("peer.pem", "localhost.pem");
    // The plain port stays open for this test's own commands.
    let cluster = Cluster::start_with(|| {
        let port = free_port();
        format!("{tls}\nport PORT\ntls-port {port}\ncluster-announce-port {port}")
    });
    let [first, second, _] = cluster.masters.each_ref().map(|master| {
        let (_, port): (String, u16) = master.ask(&["CONFIG", "GET", "tls-port"]);
        port
    });
    let url = format!("rediss://localhost:{first}");
    let settings = format!("{CLUSTER}\n{}", certificates.for_service());
    Replica::ready(&url, &settings).assert_serves();

    let other = certificates.path("other.example.pem");
    cluster.masters[1].ask::<()>(&["CONFIG", "SET", "tls-cert-file", other.trim_matches('\'')]);
    Replica::start(&url, &settings).assert_unusable(&format!(
        "127.0.0.1:{second}: invalid peer certificate: certificate not valid for name"
    ));
}

#[test]
fn the_log_names_a_node_that_fails_and_its_own_error() {
    let cluster = Cluster::start();
    let locked = &cluster.masters[2];
    locked.ask::<()>(&["CONFIG", "SET", "requirepass", "another"]);
    let replica = Replica::start(&cluster.masters[0].url(), CLUSTER);
    replica.assert_unusable(&format!("127.0.0.1:{}: ", locked.port));
    replica.assert_unusable("NOAUTH");
}

#[test]
fn a_cluster_that_is_taken_for_one_server_is_not_ready() {
    let node = Cluster::of_one();
    Replica::start(&node.url(), "").assert_unusable("needs redis.cluster = true");
    // Behind a proxy that hides the cluster, a hash tag in the prefix is enough.
    Replica::ready(&node.url(), "redis.prefix = '{captcha}:'").assert_serves();
    let single = Redis::start("");
    Replica::start(&single.url(), CLUSTER).assert_unusable("cluster support disabled");
}

#[test]
fn the_user_in_the_docs_serves_a_cluster_too() {
    let node = Cluster::of_one();
    let user = documented_user().replacen("user", "ACL SETUSER", 1);
    let line = format!("{user} +cluster|slots");
    node.ask::<()>(&line.split(' ').collect::<Vec<_>>());
    node.ask::<()>(&["ACL", "SETUSER", "default", "off"]);
    let mut replica = Replica::ready(&node.url().replace("//", "//captcha:PASSWORD@"), CLUSTER);
    replica.assert_serves();
    assert!(!replica.0.stop().contains("WARN"));
}
