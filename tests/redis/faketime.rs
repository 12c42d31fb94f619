//! A server whose time of day libfaketime moves.

use std::process::Command;

use test_support::Server;

pub fn launch(offset_seconds: i64, config: &str) -> Server {
    // The `faketime` command would stay between the test and the server, so it only names its library.
    let query = ["-m", "-f", "+0", "printenv", "LD_PRELOAD"];
    let output = Command::new("faketime").args(query).output();
    let library = String::from_utf8(output.expect("faketime is installed").stdout).unwrap();
    let wrapper = [
        "env",
        &format!("LD_PRELOAD={}", library.trim()),
        &format!("FAKETIME={offset_seconds:+}"),
        "FAKETIME_DONT_FAKE_MONOTONIC=1",
    ];
    let server = Server::launch(&wrapper, "127.0.0.1:0", config);
    // A killed process would leave these files, and `faketime` fails when it later gets the same process id.
    // The server has them open by now.
    for name in ["sem.faketime_sem", "faketime_shm"] {
        let _ = std::fs::remove_file(format!("/dev/shm/{name}_{}", server.child.id()));
    }
    server
}
