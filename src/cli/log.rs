//! The log, on standard error. A reader that stalls loses lines, and never stalls the service.

use std::io::{self, Write};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use crate::config::{LogFormat, Startup};

const MAX_WAITING_LINES: usize = 4096;
const PATIENCE: Duration = Duration::from_millis(100);

pub fn start(startup: &Startup) -> io::Result<()> {
    let logs = tracing_subscriber::fmt()
        .with_writer(Arc::new(Relay::to(io::stderr())?))
        .with_target(false)
        .with_max_level(startup.log_level);
    match startup.log_format {
        LogFormat::Text => logs.init(),
        LogFormat::Json => logs.json().flatten_event(true).init(),
    }
    Ok(())
}

/// Hands lines to a thread of its own. Unlike the usual background writers it waits for a line as
/// long as the reader keeps up, so that the last lines before a crash are not lost.
struct Relay {
    /// Each line's sender is dropped once the line is out.
    lines: Sender<(Vec<u8>, Sender<()>)>,
    waiting: Arc<AtomicUsize>,
}

impl Relay {
    fn to(mut out: impl Write + Send + 'static) -> io::Result<Self> {
        let (lines, receiver) = mpsc::channel::<(Vec<u8>, _)>();
        let waiting = Arc::new(AtomicUsize::new(0));
        let relay = Self {
            lines,
            waiting: Arc::clone(&waiting),
        };
        std::thread::Builder::new()
            .name("log".into())
            .spawn(move || {
                for (line, _written) in receiver {
                    let _ = out.write_all(&line);
                    waiting.fetch_sub(1, Relaxed);
                }
            })?;
        Ok(relay)
    }
}

impl Write for &Relay {
    fn write(&mut self, line: &[u8]) -> io::Result<usize> {
        let join = |waiting| (waiting < MAX_WAITING_LINES).then_some(waiting + 1);
        if let Ok(ahead) = self.waiting.fetch_update(Relaxed, Relaxed, join) {
            let (written, wait) = mpsc::channel();
            if self.lines.send((line.into(), written)).is_ok() && ahead == 0 {
                let _ = wait.recv_timeout(PATIENCE);
            }
        }
        Ok(line.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use std::io::{BufRead, BufReader};

    use super::*;

    #[test]
    fn an_unread_log_drops_its_newest_lines_and_blocks_nobody() {
        let (reader, writer) = io::pipe().unwrap();
        let relay = Relay::to(writer).unwrap();
        for number in 0..3 * MAX_WAITING_LINES {
            (&relay)
                .write_all(format!("{number:>999}\n").as_bytes())
                .unwrap();
        }
        drop(relay);
        let lines: Vec<_> = BufReader::new(reader).lines().map(Result::unwrap).collect();
        assert!((MAX_WAITING_LINES..2 * MAX_WAITING_LINES).contains(&lines.len()));
        assert_eq!(lines[MAX_WAITING_LINES - 1].trim(), "4095");
    }
}
