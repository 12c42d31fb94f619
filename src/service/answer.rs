//! Step two: take the token, check the answer, and issue an id.

use std::time::Duration;

use super::id::VerificationId;
use super::record::{self, Challenge, Expected, Pass};
use super::telemetry::RequestLabels;
use super::token::Token;
use super::{Refusal, Service};
use crate::clock::{Millis, SECOND};
use crate::config::Config;
use crate::guard::Method;
use crate::puzzle::Answer;

pub struct AnswerInput {
    pub token: String,
    /// `Some(None)` is a solution that fits no puzzle.
    pub solution: Option<Option<Answer>>,
    pub work: Option<Vec<u64>>,
}

impl AnswerInput {
    pub(super) fn is_empty(&self) -> bool {
        self.solution.is_none() && self.work.is_none()
    }
}

pub struct IssuedId {
    pub id: String,
    pub expires_in: Duration,
}

impl Service {
    pub(super) async fn check_answer<'a>(
        &self,
        config: &'a Config,
        input: AnswerInput,
        labels: &mut RequestLabels<'a>,
    ) -> Result<IssuedId, Refusal> {
        let now = self.clock.now();
        let token = Token::parse(&input.token).ok_or(Refusal::UnknownToken)?;
        let challenge = self.take_challenge(token, now).await?;
        let site = config
            .sites
            .by_id(challenge.site)
            .ok_or(Refusal::SiteRemoved)?;
        *labels = RequestLabels::new(site, challenge.kind_label.clone());

        let checked = self.compare(&challenge, token, input, now).await;
        let method = match challenge.expected {
            Expected::Wait { .. } => Method::Work,
            _ => Method::Puzzle,
        };
        let guard = self.guard(config, site, now);
        let counted = match (challenge.client, &checked) {
            (None, _) => Ok(()),
            (Some(_), Ok(())) => guard.count_pass(method).await,
            (Some(client), Err(_)) => guard.count_wrong_answer(client).await,
        };
        counted.map_err(|error| self.store_failed(error))?;
        checked?;

        let (id, expires_in) = (VerificationId::new(site.id), config.verification_ttl);
        let pass = Pass {
            solved: now,
            method,
            context: challenge.context,
        };
        let put = async {
            let record = record::encode(&pass, site.id, now + expires_in.as_millis() as Millis)?;
            self.store.put_id(id.key(), record, now).await
        };
        put.await.map_err(|error| self.store_failed(error))?;
        self.telemetry
            .passed(labels, now.saturating_sub(challenge.issued));
        Ok(IssuedId {
            id: id.text(),
            expires_in,
        })
    }

    async fn take_challenge(&self, token: Token, now: Millis) -> Result<Challenge, Refusal> {
        let taken = self.store.take_challenge(token.key(), now).await;
        let decoded = taken.and_then(record::decode_found);
        let challenge = decoded.map_err(|error| self.store_failed(error))?;
        if challenge.is_none()
            && self.tokens.should_warn_of_replicas(token, now)
            && self.store.counts().is_some()
        {
            tracing::warn!(
                "tokens from another instance keep arriving, and fail here because the store is this process's memory. \
                 Give all replicas the same store = \"redis://…\", or run only one"
            );
        }
        challenge.ok_or(Refusal::UnknownToken)
    }

    /// The work is checked last, so that a guesser cannot make the server do any.
    async fn compare(
        &self,
        challenge: &Challenge,
        token: Token,
        input: AnswerInput,
        now: Millis,
    ) -> Result<(), Refusal> {
        let (is_right, refusal) = match challenge.expected {
            Expected::Solution(right) => (
                input.solution.flatten() == Some(Answer::from_bytes(right)),
                Refusal::WrongSolution,
            ),
            Expected::Wait { seconds } => {
                let earliest = challenge
                    .issued
                    .saturating_add(Millis::from(seconds) * SECOND);
                (now >= earliest, Refusal::TooEarly)
            }
            Expected::Fixed { passes } => (passes, Refusal::WrongSolution),
        };
        if !is_right {
            return Err(refusal);
        }
        let Some(work) = challenge.work else {
            return Ok(());
        };
        let numbers = input.work.unwrap_or_default();
        let check = move || work.is_done(&token.seed(), &numbers);
        match self.checking_pool.run(check).await {
            Some(true) => Ok(()),
            Some(false) => Err(Refusal::BadWork),
            None => Err(Refusal::Panicked),
        }
    }
}
