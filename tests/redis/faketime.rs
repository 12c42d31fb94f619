//! A server whose time of day libfaketime moves.

use test_support::Server;

/// Debian's path, in which the loader fills in `$LIB`. The `faketime` command is not used, since it fails
/// on files that any killed process left.
const PRELOAD: &str = "LD_PRELOAD=/usr/$LIB/faketime/libfaketimeMT.so.1";

pub fn launch(offset_seconds: i64, config: &str) -> Server {
    let wrapper = [
        "env",
        PRELOAD,
        &format!("FAKETIME={offset_seconds:+}"),
        "FAKETIME_DONT_FAKE_MONOTONIC=1",
    ];
    let server = Server::launch(&wrapper, "127.0.0.1:0", config);
    // A killed process would leave these files behind. The server has them open by now.
    for name in ["sem.faketime_sem", "faketime_shm"] {
        let _ = std::fs::remove_file(format!("/dev/shm/{name}_{}", server.child.id()));
    }
    server
}
