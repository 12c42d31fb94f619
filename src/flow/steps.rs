//! Gives each step what it needs.

use std::io;
use std::sync::Arc;

use super::token::TokenIssuer;
use super::{Answers, Challenges, Drawing, Explainer, Verifier};
use crate::clock::Clock;
use crate::policy::ConsoleRules;
use crate::scheduler::{FairQueue, ThreadPool};
use crate::store::Store;
use crate::telemetry::Telemetry;

pub struct Flow {
    pub challenges: Challenges,
    pub answers: Answers,
    pub verifier: Verifier,
    pub explainer: Explainer,
}

impl Flow {
    pub fn new(
        store: &Arc<dyn Store>,
        console_rules: &Arc<ConsoleRules>,
        telemetry: &Arc<Telemetry>,
        clock: &Clock,
        drawing: Drawing,
        workers: usize,
    ) -> io::Result<Self> {
        let tokens = Arc::new(TokenIssuer::new(clock.now()));
        Ok(Self {
            challenges: Challenges {
                store: Arc::clone(store),
                console_rules: Arc::clone(console_rules),
                telemetry: Arc::clone(telemetry),
                clock: clock.clone(),
                tokens: Arc::clone(&tokens),
                drawing,
            },
            answers: Answers {
                store: Arc::clone(store),
                console_rules: Arc::clone(console_rules),
                telemetry: Arc::clone(telemetry),
                clock: clock.clone(),
                tokens,
                // One job waits beside each that runs, so that no thread is idle between two. No
                // answer is shed, because its challenge is already spent.
                queue: FairQueue::new(2 * workers, usize::MAX),
                threads: ThreadPool::new("check", workers)?,
            },
            verifier: Verifier {
                store: Arc::clone(store),
                telemetry: Arc::clone(telemetry),
                clock: clock.clone(),
            },
            explainer: Explainer {
                store: Arc::clone(store),
                console_rules: Arc::clone(console_rules),
                clock: clock.clone(),
            },
        })
    }
}
