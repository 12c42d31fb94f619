//! The real binary on a real redis-server, and what happens when that fails. `tests/redis/run` runs
//! these; plain `cargo test` leaves them out, so that it needs Rust alone.

mod certificates;
mod clocks;
mod cluster;
mod console;
mod failover;
mod faketime;
mod faults;
mod flood;
mod gate;
mod lost_writes;
mod mailboxes;
mod payments;
mod pending;
mod readiness;
mod replica;
mod replicas;
mod secrecy;
mod sites;
mod stored_99ea16b;
mod stored_d423895;
