//! What a server has used, as Linux reports it. For benchmarks.

use std::fs;
use std::time::Duration;

use crate::Server;

impl Server {
    /// Of all threads that are still running, in user and kernel mode.
    pub fn cpu_time(&self) -> Duration {
        let of_thread = |thread: std::io::Result<fs::DirEntry>| {
            let figures = fs::read_to_string(thread.ok()?.path().join("schedstat")).ok()?;
            Some(Duration::from_nanos(
                figures.split(' ').next()?.parse().ok()?,
            ))
        };
        let threads = fs::read_dir(format!("/proc/{}/task", self.child.id()));
        threads.unwrap().filter_map(of_thread).sum()
    }

    /// `VmRSS:` is the resident memory now, and `VmHWM:` the most so far.
    pub fn megabytes(&self, field: &str) -> f64 {
        let status = fs::read_to_string(format!("/proc/{}/status", self.child.id())).unwrap();
        let kibibytes = status
            .split_once(field)
            .unwrap()
            .1
            .split_whitespace()
            .next();
        kibibytes.unwrap().parse::<f64>().unwrap() * 1024.0 / 1e6
    }
}
