//! The real binary on a real redis-server, and what happens when that fails. `tests/redis/run` runs
//! these; plain `cargo test` leaves them out, so that it needs Rust alone.

mod failover;
mod faults;
mod replicas;
mod rig;
mod secrecy;
#[allow(dead_code, unused_imports)]
#[path = "../api/support/mod.rs"]
mod support;
