//! Keeps practice puzzles from taking the processor time that challenges need, and shares that
//! time among clients.

use std::sync::{self, Arc, Weak};
use std::time::Instant;

use tokio::sync::{Mutex, oneshot};

use crate::policy::address::Client;
use crate::sync::lock;

/// How many clients may have jobs that run or wait.
const MAX_CLIENTS: usize = 32;
const MAX_JOBS_PER_CLIENT: usize = 8;
/// A pause this many times as long as each job holds all jobs to a quarter of one core.
const PAUSE_FACTOR: u32 = 3;

/// Runs jobs one at a time, off the async workers, with a pause after each. Clients take turns.
#[derive(Default)]
pub struct Throttle {
    queues: sync::Mutex<Vec<Weak<Queue>>>,
    turn: Arc<Mutex<()>>,
}

/// One client's jobs, each of which holds a reference to it.
struct Queue {
    client: Client,
    /// Only the job that holds this may wait for the turn.
    front: Arc<Mutex<()>>,
}

impl Throttle {
    /// `None`, at once, when there is no room.
    pub async fn run<T: Send + 'static>(
        &self,
        client: Client,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> Option<T> {
        let queue = self.join(client)?;
        let front = Arc::clone(&queue.front).lock_owned().await;
        let turn = Arc::clone(&self.turn).lock_owned().await;
        let (done, result) = oneshot::channel();
        // A task of its own holds the turn, so that a client who hangs up does not free it early.
        tokio::spawn(async move {
            let start = Instant::now();
            let _ = tokio::task::spawn_blocking(move || done.send(job())).await;
            tokio::time::sleep(start.elapsed() * PAUSE_FACTOR).await;
            drop((turn, front, queue));
        });
        result.await.ok()
    }

    fn join(&self, client: Client) -> Option<Arc<Queue>> {
        let mut queues = lock(&self.queues);
        queues.retain(|queue| queue.strong_count() > 0);
        let mut live = queues.iter().filter_map(Weak::upgrade);
        if let Some(queue) = live.find(|queue| queue.client == client) {
            return (Arc::strong_count(&queue) <= MAX_JOBS_PER_CLIENT).then_some(queue);
        }
        (queues.len() < MAX_CLIENTS).then(|| {
            let front = Arc::default();
            let queue = Arc::new(Queue { client, front });
            queues.push(Arc::downgrade(&queue));
            queue
        })
    }
}

#[cfg(test)]
mod tests {
    use std::{sync::mpsc, time::Duration};

    use futures_util::{FutureExt, future::join_all};

    use super::*;

    fn client(number: u8) -> Client {
        Client::V4([203, 0, 113, number])
    }

    /// Starts a job for each of these clients at once. Returns whose jobs ran, in their order.
    async fn served(throttle: &Throttle, clients: impl IntoIterator<Item = u8>) -> Vec<u8> {
        let (report, reports) = mpsc::channel();
        let job = |number| {
            let report = report.clone();
            throttle.run(client(number), move || report.send(number))
        };
        let jobs: Vec<_> = clients.into_iter().map(job).collect();
        join_all(jobs).await;
        reports.try_iter().collect()
    }

    #[tokio::test]
    async fn too_many_clients_are_refused_until_there_is_room() {
        let throttle = Throttle::default();
        assert_eq!(served(&throttle, 0..40).await, Vec::from_iter(0..32));
        assert_eq!(served(&throttle, [40]).await, [40]);
    }

    #[tokio::test]
    async fn a_greedy_client_gets_a_few_places_and_one_turn_in_each_round() {
        let clients = [1; 20].into_iter().chain([2, 2, 3]);
        let order = served(&Throttle::default(), clients).await;
        assert_eq!(order, [1, 2, 3, 1, 2, 1, 1, 1, 1, 1, 1]);
    }

    #[tokio::test]
    async fn hanging_up_skips_neither_the_job_nor_the_pause() {
        let throttle = Throttle::default();
        let (report, reports) = mpsc::channel();
        let abandoned = throttle.run(client(1), move || {
            let start = Instant::now();
            std::thread::sleep(Duration::from_millis(10));
            report.send((start, start.elapsed())).unwrap();
        });
        assert!(abandoned.now_or_never().is_none());

        let next = throttle.run(client(2), Instant::now).await.unwrap();
        let (start, took) = reports.try_recv().unwrap();
        assert!(next >= start + took * 4);
    }
}
