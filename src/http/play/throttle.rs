//! Keeps practice puzzles from taking the processor time that challenges need.

use std::{sync::Arc, time::Instant};

use tokio::sync::{Mutex, Semaphore, oneshot};

/// How many jobs may run or wait at once.
const QUEUE_SIZE: usize = 32;
/// A pause this many times as long as each job holds all jobs to a quarter of one core.
const PAUSE_FACTOR: u32 = 3;

/// Runs jobs one at a time, off the async workers, with a pause after each.
pub struct Throttle {
    queue: Semaphore,
    turn: Arc<Mutex<()>>,
}

impl Throttle {
    pub fn new() -> Self {
        Self {
            queue: Semaphore::new(QUEUE_SIZE),
            turn: Arc::default(),
        }
    }

    /// `None`, at once, when the queue is full.
    pub async fn run<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let _permit = self.queue.try_acquire().ok()?;
        let turn = Arc::clone(&self.turn).lock_owned().await;
        let (done, result) = oneshot::channel();
        // A task of its own holds the turn, so that a client who hangs up does not free it early.
        tokio::spawn(async move {
            let start = Instant::now();
            let _ = tokio::task::spawn_blocking(move || done.send(job())).await;
            tokio::time::sleep(start.elapsed() * PAUSE_FACTOR).await;
            drop(turn);
        });
        result.await.ok()
    }
}

#[cfg(test)]
mod tests {
    use std::{sync::mpsc, time::Duration};

    use futures_util::{FutureExt, future::join_all};

    use super::*;

    #[tokio::test]
    async fn a_full_queue_refuses_and_then_recovers() {
        let throttle = Throttle::new();
        let results = join_all((0..QUEUE_SIZE + 5).map(|job| throttle.run(move || job))).await;
        assert!(results[..QUEUE_SIZE].iter().all(Option::is_some));
        assert!(results[QUEUE_SIZE..].iter().all(Option::is_none));
        assert_eq!(throttle.run(|| 1).await, Some(1));
    }

    #[tokio::test]
    async fn hanging_up_skips_neither_the_job_nor_the_pause() {
        let throttle = Throttle::new();
        let (report, reports) = mpsc::channel();
        let abandoned = throttle.run(move || {
            let start = Instant::now();
            std::thread::sleep(Duration::from_millis(10));
            report.send((start, start.elapsed())).unwrap();
        });
        assert!(abandoned.now_or_never().is_none());

        let next = throttle.run(Instant::now).await.unwrap();
        let (start, took) = reports.try_recv().unwrap();
        assert!(next >= start + took * 4);
    }
}
