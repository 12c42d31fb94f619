//! The blocks in a `console.redb` of 99ea16b. Its figures need another clock, so tests/redis reads them.

use serde_json::{Value, json};
use test_support::Server;

use test_support::recorded::{assert_blocks_hold, assert_includes, data_dir, read_json};

#[test]
fn its_blocks_are_listed_and_enforced() {
    let (_folder, config) = data_dir();
    assert_blocks_hold(&Server::start(&config), &read_json("console-listed.json"));
}

#[test]
fn its_blocks_outlast_a_change_and_a_restart() {
    let (_folder, config) = data_dir();
    let mut blocks = read_json("console-listed.json")["blocks"].take();
    let blocks = blocks.as_array_mut().unwrap();
    let ended = blocks.remove(0);

    let mut server = Server::start(&config);
    let id = ended["id"].as_str().unwrap();
    server.console(&format!("DELETE blocks/{id}"), &Value::Null);
    server.stop();
    let listed = Server::start(&config).read_console("blocks");
    assert_includes(&listed["blocks"], &json!(blocks));
}
