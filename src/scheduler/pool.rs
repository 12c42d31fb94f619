//! Threads for CPU work that would stall the async workers.

use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};

use tokio::sync::oneshot;

use super::Turn;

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
        turn: Turn,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let (caller, result) = oneshot::channel();
        self.0.spawn_ok(async move {
            let outcome = (!caller.is_closed()).then(|| catch_panic(job));
            drop(turn);
            let _ = caller.send(outcome.flatten());
        });
        result.await.ok().flatten()
    }

    /// Like [`run`](Self::run), for a job of a few hundred microseconds. While nobody waits for a turn,
    /// the job runs on the caller's thread, since the hop to another would add a fifth to its cost.
    pub async fn run_short<T: Send + 'static>(
        &self,
        turn: Turn,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        // The other requests that have arrived join the queue now. Without this, a flood would wait
        // unseen in the runtime, which is fair to connections and not to sites and networks.
        tokio::task::yield_now().await;
        match turn.is_awaited() {
            true => self.run(turn, job).await,
            false => catch_panic(job),
        }
    }
}

fn catch_panic<T>(job: impl FnOnce() -> T) -> Option<T> {
    catch_unwind(AssertUnwindSafe(job)).ok()
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;
    use std::thread;

    use futures_util::FutureExt;

    use super::*;
    use crate::scheduler::FairQueue;
    use crate::site_id::SiteId;

    async fn turn(queue: &FairQueue) -> Turn {
        let turn = queue.turn(SiteId::of("a"), [192, 0, 2, 1].into());
        turn.await.unwrap()
    }

    #[tokio::test]
    async fn a_panic_fails_its_own_job_alone() {
        let (pool, queue) = (ThreadPool::new("test", 1).unwrap(), FairQueue::new(1, 1));
        let panics = || -> () { panic!("on purpose") };
        assert_eq!(pool.run(turn(&queue).await, panics).await, None);
        assert_eq!(pool.run_short(turn(&queue).await, panics).await, None);
        assert_eq!(pool.run(turn(&queue).await, || 1).await, Some(1));
    }

    #[tokio::test]
    async fn a_job_whose_caller_has_gone_is_skipped() {
        let (pool, queue) = (ThreadPool::new("test", 1).unwrap(), FairQueue::new(2, 0));
        let ((release, gate), (report, reports)) = (mpsc::channel(), mpsc::channel());
        let mut first = Box::pin(pool.run(turn(&queue).await, move || gate.recv()));
        assert!((&mut first).now_or_never().is_none());
        let second = pool.run(turn(&queue).await, move || report.send(()));
        assert!(second.now_or_never().is_none());
        release.send(()).unwrap();
        assert_eq!(reports.recv(), Err(mpsc::RecvError));
    }

    #[tokio::test]
    async fn a_short_job_leaves_the_callers_thread_only_when_others_wait() {
        let (pool, queue) = (ThreadPool::new("test", 1).unwrap(), FairQueue::new(1, 1));
        let runs_here = async || {
            let ran_on = pool.run_short(turn(&queue).await, || thread::current().id());
            ran_on.await == Some(thread::current().id())
        };
        assert!(runs_here().await);
        assert_eq!(
            tokio::join!(biased; runs_here(), runs_here()),
            (false, true)
        );
    }
}
