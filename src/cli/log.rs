//! The log, on standard error. If its reader stalls, lines are dropped and the service goes on.

use std::io;

use tracing_appender::non_blocking::{NonBlockingBuilder, WorkerGuard};

use crate::config::{LogFormat, Startup};

const MAX_WAITING_LINES: usize = 4096;

/// Dropping the guard writes out the lines that still wait.
pub fn start(startup: &Startup) -> WorkerGuard {
    let (writer, guard) = NonBlockingBuilder::default()
        .buffered_lines_limit(MAX_WAITING_LINES)
        .finish(io::stderr());
    let logs = tracing_subscriber::fmt()
        .with_writer(writer)
        .with_target(false)
        .with_max_level(startup.log_level);
    match startup.log_format {
        LogFormat::Text => logs.init(),
        LogFormat::Json => logs.json().flatten_event(true).init(),
    }
    guard
}
