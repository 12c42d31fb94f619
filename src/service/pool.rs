//! A fixed number of threads for work that would stall the async workers.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex, mpsc};

use tokio::sync::oneshot;

type Job = Box<dyn FnOnce() + Send>;

/// Tokio's blocking pool would start a thread for each waiting job, and a flood would then crowd
/// out the async workers. The threads end when the pool is dropped.
pub struct Pool(mpsc::Sender<Job>);

impl Pool {
    pub fn new(name: &str, threads: usize) -> io::Result<Self> {
        let (sender, receiver) = mpsc::channel::<Job>();
        let receiver = Arc::new(Mutex::new(receiver));
        for _ in 0..threads {
            let receiver = Arc::clone(&receiver);
            let next = move || receiver.lock().ok()?.recv().ok();
            std::thread::Builder::new()
                .name(name.into())
                .spawn(move || {
                    while let Some(job) = next() {
                        // The caller sees the failure, and the thread lives on.
                        let _ = catch_unwind(AssertUnwindSafe(job));
                    }
                })?;
        }
        Ok(Self(sender))
    }

    /// `None` if the job panicked. A job whose caller has gone is skipped.
    pub async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let (sender, receiver) = oneshot::channel();
        let job = move || {
            if !sender.is_closed() {
                let _ = sender.send(job());
            }
        };
        self.0.send(Box::new(job)).ok()?;
        receiver.await.ok()
    }
}
