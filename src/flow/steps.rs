//! Gives each step what it needs.

use std::sync::Arc;

use super::checking::Checking;
use super::token::TokenIssuer;
use super::{Answers, Challenges, Drawing, Explainer, Stores, Verifier};
use crate::clock::Clock;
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
        checking: Checking,
    ) -> Self {
        let tokens = Arc::new(TokenIssuer::new(clock.now()));
        let checking = Arc::new(checking);
        Self {
            challenges: Challenges {
                stores: stores.clone(),
                telemetry: Arc::clone(telemetry),
                clock: clock.clone(),
                tokens: Arc::clone(&tokens),
                drawing,
                checking: Arc::clone(&checking),
            },
            answers: Answers {
                stores: stores.clone(),
                telemetry: Arc::clone(telemetry),
                clock: clock.clone(),
                tokens,
                checking,
            },
            verifier: Verifier {
                stores: stores.clone(),
                telemetry: Arc::clone(telemetry),
                clock: clock.clone(),
            },
            explainer: Explainer {
                stores: stores.clone(),
                clock: clock.clone(),
            },
        }
    }
}
