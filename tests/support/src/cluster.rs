//! A real Redis Cluster of three masters, on loopback.

use std::net::TcpListener;
use std::ops::Range;

use crate::redis::free_port;
use crate::{Redis, wait_until};

const SETTINGS: &str = "cluster-enabled yes\nrepl-diskless-sync-delay 0";

pub struct Cluster {
    /// In the order of their slots.
    pub masters: [Redis; 3],
}

impl Cluster {
    pub fn start() -> Self {
        Self::start_with(String::new)
    }

    /// `settings` is called for each master.
    pub fn start_with(settings: impl Fn() -> String) -> Self {
        let slots = [0..5461, 5461..10923, 10923..16384];
        let masters = slots.map(|slots| Self::master_of(slots, &settings()));
        // Distinct epochs from the start, as `redis-cli --cluster create` gives them.
        for (master, epoch) in masters.iter().zip(["1", "2", "3"]) {
            master.ask::<()>(&["CLUSTER", "SET-CONFIG-EPOCH", epoch]);
        }
        let cluster = Self { masters };
        for master in &cluster.masters[1..] {
            cluster.introduce(master);
        }
        cluster.masters.iter().for_each(until_up);
        cluster
    }

    /// The one master of a cluster.
    pub fn of_one() -> Redis {
        let master = Self::master_of(0..16384, "");
        until_up(&master);
        master
    }

    fn master_of(slots: Range<u16>, settings: &str) -> Redis {
        let (master, slots) = (
            Self::node(settings),
            Vec::from_iter(slots.map(|slot| slot.to_string())),
        );
        let mut words = vec!["CLUSTER", "ADDSLOTS"];
        words.extend(slots.iter().map(String::as_str));
        master.ask::<()>(&words);
        master
    }

    fn node(settings: &str) -> Redis {
        // Nodes talk to each other on their port plus 10,000.
        let port = std::iter::repeat_with(free_port).find(|port| {
            let bus = port.checked_add(10_000);
            bus.is_some_and(|bus| TcpListener::bind(("127.0.0.1", bus)).is_ok())
        });
        Redis::start_on(port.unwrap(), &format!("{SETTINGS}\n{settings}"))
    }

    pub fn add_standby(&self, master: &Redis) -> Redis {
        let (standby, master_id) = (Self::node(""), id(master));
        self.introduce(&standby);
        wait_until("the standby knows its master", || {
            standby
                .try_ask::<()>(&["CLUSTER", "REPLICATE", &master_id])
                .is_ok()
        });
        let role = format!("slave {master_id}");
        for voter in &self.masters {
            wait_until("the masters know the standby", || {
                voter.ask::<String>(&["CLUSTER", "NODES"]).contains(&role)
            });
        }
        wait_until("the standby is in step", || {
            master
                .ask::<String>(&["INFO", "replication"])
                .contains("state=online")
        });
        standby
    }

    /// Starts to move the slot of `key`, and moves its keys. The returned function ends the move.
    pub fn move_slot(&self, key: &str, from: usize, to: usize) -> impl FnOnce() {
        let (source, target) = (&self.masters[from], &self.masters[to]);
        let slot = source.ask::<u16>(&["CLUSTER", "KEYSLOT", key]).to_string();
        target.ask::<()>(&["CLUSTER", "SETSLOT", &slot, "IMPORTING", &id(source)]);
        source.ask::<()>(&["CLUSTER", "SETSLOT", &slot, "MIGRATING", &id(target)]);
        for key in source.ask::<Vec<String>>(&["CLUSTER", "GETKEYSINSLOT", &slot, "1000"]) {
            source.ask::<()>(&[
                "MIGRATE",
                "127.0.0.1",
                &target.port.to_string(),
                &key,
                "0",
                "60000",
            ]);
        }
        move || {
            for node in [target, source] {
                node.ask::<()>(&["CLUSTER", "SETSLOT", &slot, "NODE", &id(target)]);
            }
        }
    }

    fn introduce(&self, node: &Redis) {
        for master in self
            .masters
            .iter()
            .filter(|master| master.port != node.port)
        {
            node.ask::<()>(&["CLUSTER", "MEET", "127.0.0.1", &master.port.to_string()]);
        }
    }
}

fn until_up(node: &Redis) {
    wait_until("the cluster is up", || {
        node.ask::<String>(&["CLUSTER", "INFO"])
            .contains("cluster_state:ok")
    });
}

fn id(node: &Redis) -> String {
    node.ask(&["CLUSTER", "MYID"])
}
