//! Delays the replies to shed requests.
//!
//! A flood that is refused at once asks again at once. Its requests then far outnumber the places
//! that come free, and a visitor who tries a few times rarely gets one. Delayed, each of its
//! connections is refused only twice a second, and most requests find a place.

use std::time::Duration;

use tokio::sync::Semaphore;

const DELAY: Duration = Duration::from_millis(500);

/// A permit for each reply that may be delayed.
pub struct Tarpit(Semaphore);

impl Tarpit {
    pub fn new(max_connections: usize, max_pending: usize) -> Self {
        // The server cannot close a delayed request's connection to make room, so half of the
        // connections that the queue leaves are kept for the other routes.
        Self(Semaphore::new(
            max_connections.saturating_sub(max_pending) / 2,
        ))
    }

    /// Returns at once if the tarpit is full.
    pub async fn delay(&self) {
        if let Ok(_permit) = self.0.try_acquire() {
            tokio::time::sleep(DELAY).await;
        }
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;

    use super::*;

    #[tokio::test]
    async fn it_holds_half_of_the_spare_connections() {
        for (max_connections, expected) in [(10, 3), (4, 0), (1, 0)] {
            let tarpit = Tarpit::new(max_connections, 4);
            for _ in 0..2 {
                let mut replies = [(); 10].map(|()| Box::pin(tarpit.delay()));
                let sent = replies.iter_mut().filter_map(FutureExt::now_or_never);
                assert_eq!(10 - sent.count(), expected);
            }
        }
    }
}
