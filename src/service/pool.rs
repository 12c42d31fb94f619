//! Threads for CPU work that would stall the async workers.

use std::collections::VecDeque;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use tokio::sync::oneshot;

use crate::sync::lock;

/// While jobs are waiting, a thread goes on for this long before it hands back their results. That
/// costs less than waking an async worker for each one.
const BATCH: Duration = Duration::from_millis(2);

/// Does the work, and returns the step that hands back its result.
type Job = Box<dyn FnOnce() -> Box<dyn FnOnce()> + Send>;

/// A pool of fixed size. Tokio's blocking pool would start a thread for each request of a flood.
pub struct ThreadPool {
    threads: futures_executor::ThreadPool,
    queue: Arc<Mutex<Queue>>,
}

struct Queue {
    jobs: VecDeque<Job>,
    idle_threads: usize,
}

impl ThreadPool {
    pub fn new(name: &str, threads: usize) -> io::Result<Self> {
        let mut builder = futures_executor::ThreadPool::builder();
        Ok(Self {
            threads: builder.name_prefix(name).pool_size(threads).create()?,
            queue: Arc::new(Mutex::new(Queue {
                jobs: VecDeque::new(),
                idle_threads: threads,
            })),
        })
    }

    /// `None` if the job panicked. A job whose caller has gone is skipped.
    pub async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let (caller, result) = oneshot::channel();
        self.push(Box::new(move || {
            let wanted = (!caller.is_closed()).then_some(AssertUnwindSafe(job));
            let result = wanted.and_then(|job| catch_unwind(job).ok());
            Box::new(move || drop(caller.send(result)))
        }));
        result.await.ok().flatten()
    }

    fn push(&self, job: Job) {
        let mut queue = lock(&self.queue);
        queue.jobs.push_back(job);
        if queue.idle_threads > 0 {
            queue.idle_threads -= 1;
            drop(queue);
            let queue = Arc::clone(&self.queue);
            self.threads.spawn_ok(async move { drain(&queue, BATCH) });
        }
    }
}

/// Runs jobs until none is left, and counts this thread as idle again.
fn drain(queue: &Mutex<Queue>, batch: Duration) {
    let next = || {
        let mut queue = lock(queue);
        let job = queue.jobs.pop_front();
        queue.idle_threads += usize::from(job.is_none());
        job
    };
    let (mut start, mut results) = (Instant::now(), Vec::new());
    while let Some(job) = next() {
        results.push(job());
        if start.elapsed() >= batch {
            results.drain(..).for_each(|hand_back| hand_back());
            start = Instant::now();
        }
    }
    results.into_iter().for_each(|hand_back| hand_back());
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use futures_util::FutureExt;

    use super::*;

    #[test]
    fn a_batch_hands_back_its_results_when_time_or_jobs_run_out() {
        let (log, steps) = mpsc::channel();
        let job = |name: char| -> Job {
            let log = log.clone();
            Box::new(move || {
                log.send(name).unwrap();
                Box::new(move || log.send(name.to_ascii_uppercase()).unwrap())
            })
        };
        for (batch, expected) in [(Duration::ZERO, "aAbBcC"), (Duration::MAX, "abcABC")] {
            let queue = Mutex::new(Queue {
                jobs: ['a', 'b', 'c'].map(job).into(),
                idle_threads: 0,
            });
            drain(&queue, batch);
            assert_eq!(String::from_iter(steps.try_iter()), expected);
            assert_eq!(lock(&queue).idle_threads, 1);
        }
    }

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
