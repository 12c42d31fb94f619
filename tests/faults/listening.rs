//! Every interface, with and without IPv6.

use crate::{config, run, visit};
use test_support::{Connection, Server};

/// In a network of its own, "every interface" reaches no further than the test, and the test does
/// not depend on this machine's IPv6.
#[test]
fn every_interface_means_ipv4_and_ipv6_whatever_the_systems_default() {
    let set_up = "ip link set lo up && echo 1 >/proc/sys/net/ipv6/bindv6only && exec \"$@\"";
    let path = format!("PATH={}:/usr/sbin", std::env::var("PATH").unwrap());
    let unshare = [
        "env",
        &path,
        "unshare",
        "--map-root-user",
        "--net",
        "sh",
        "-c",
        set_up,
        "sh",
    ];
    let server = Server::launch(&unshare, ":8080", &config(""));
    assert_eq!(server.address, "[::]:8080");
    for address in ["127.0.0.1:8080", "[::1]:8080"] {
        let (process, binary) = (server.child.id().to_string(), test_support::binary());
        run(
            "nsenter",
            &[
                "--target",
                &process,
                "--user",
                "--net",
                "--preserve-credentials",
                &binary,
                "health",
                "--listen",
                address,
            ],
        );
    }
}

#[test]
fn without_ipv6_every_interface_means_ipv4() {
    let library = format!("{}/no_ipv6.so", env!("CARGO_TARGET_TMPDIR"));
    run(
        "cc",
        &["-shared", "-fPIC", "-o", &library, "tests/faults/no_ipv6.c"],
    );
    let server = Server::launch(
        &["env", &format!("LD_PRELOAD={library}")],
        ":0",
        &config(""),
    );
    visit(&format!(
        "127.0.0.1:{}",
        server.address.strip_prefix("0.0.0.0:").unwrap()
    ));
}

#[test]
fn a_restart_gets_its_port_back_at_once() {
    // No other test uses this address, so none can take the port in between.
    let first = Server::launch(&[], "127.0.0.77:0", &config(""));
    let (address, mut client) = (first.address.clone(), Connection::to(&first.address));
    client.get("/healthz");
    drop(first);
    visit(&Server::launch(&[], &address, &config("")).address);
}
