//! Gives each step what it needs.

use std::io;
use std::sync::Arc;

use super::token::TokenIssuer;
use super::{Answers, Challenges, Drawing, Explainer, Stores, Verifier};
use crate::clock::Clock;
use crate::scheduler::{FairQueue, ThreadPool};
use crate::telemetry::Telemetry;

pub struct Flow {
    pub challenges: Challenges,
    pub answers: Answers,
    pub verifier: Verifier,
    pub explainer: Explainer,
}

impl Flow {
    pub fn new(
        stores: &Stores,
        telemetry: &Arc<Telemetry>,
        clock: &Clock,
        drawing: Drawing,
        workers: usize,
    ) -> io::Result<Self> {
        let tokens = Arc::new(TokenIssuer::new(clock.now()));
        Ok(Self {
            challenges: Challenges {
                stores: stores.clone(),
                telemetry: Arc::clone(telemetry),
                clock: clock.clone(),
                tokens: Arc::clone(&tokens),
                drawing,
            },
            answers: Answers {
                stores: stores.clone(),
                telemetry: Arc::clone(telemetry),
                clock: clock.clone(),
                tokens,
                // One job waits beside each that runs, so that no thread is idle between two. No
                // answer is shed, because its challenge is already spent.
                queue: FairQueue::new(2 * workers, usize::MAX),
                threads: ThreadPool::new("check", workers)?,
            },
            verifier: Verifier {
                store: Arc::clone(&stores.live),
                telemetry: Arc::clone(telemetry),
                clock: clock.clone(),
            },
            explainer: Explainer {
                stores: stores.clone(),
                clock: clock.clone(),
            },
        })
    }
}
