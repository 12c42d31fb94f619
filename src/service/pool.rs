//! Threads for CPU work that would stall the async workers.

use std::io;
use std::panic::AssertUnwindSafe;

use futures_util::FutureExt;
use futures_util::task::SpawnExt;

/// A pool of fixed size. Tokio's blocking pool would start a thread for each request of a flood.
pub struct ThreadPool(futures_executor::ThreadPool);

impl ThreadPool {
    pub fn new(name: &str, threads: usize) -> io::Result<Self> {
        let mut builder = futures_executor::ThreadPool::builder();
        builder
            .name_prefix(name)
            .pool_size(threads)
            .create()
            .map(Self)
    }

    /// `None` if the job panicked. A job whose caller has gone is skipped.
    pub async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let result = self.0.spawn_with_handle(async { job() }).ok()?;
        AssertUnwindSafe(result).catch_unwind().await.ok()
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[tokio::test]
    async fn a_panic_fails_its_own_job_alone() {
        let pool = ThreadPool::new("test", 1).unwrap();
        assert_eq!(pool.run(|| panic!("on purpose")).await, None::<()>);
        assert_eq!(pool.run(|| 1).await, Some(1));
    }

    #[tokio::test]
    async fn a_job_whose_caller_has_gone_is_skipped() {
        let pool = ThreadPool::new("test", 1).unwrap();
        let ((release, gate), (report, reports)) = (mpsc::channel(), mpsc::channel());
        let mut first = Box::pin(pool.run(move || gate.recv()));
        assert!((&mut first).now_or_never().is_none());
        assert!(pool.run(move || report.send(())).now_or_never().is_none());
        release.send(()).unwrap();
        assert_eq!(reports.recv(), Err(mpsc::RecvError));
    }
}
