//! Step two: take the token, check the answer, issue an id.

use super::id::VerificationId;
use super::record::{self, Challenge, Expected, Pass};
use super::telemetry::{Step, Subject};
use super::token::Token;
use super::{Refusal, Service};
use crate::clock::{Millis, SECOND};
use crate::config::{Config, test_keys};
use crate::guard::Method;
use crate::puzzle::Answer;

pub struct Attempt {
    pub token: String,
    /// `Some(None)` is a solution that fits no puzzle.
    pub solution: Option<Option<Answer>>,
    pub work: Option<Vec<u64>>,
}

pub struct Granted {
    pub id: String,
    pub expires_in: u32,
}

impl Service {
    pub async fn answer(&self, attempt: Attempt) -> Result<Granted, Refusal> {
        let config = self.config();
        let mut subject = Subject::default();
        let granted = self.judge(&config, attempt, &mut subject).await;
        granted.inspect_err(|refusal| self.telemetry.refused(Step::Answer, &subject, refusal))
    }

    async fn judge<'a>(
        &self,
        config: &'a Config,
        attempt: Attempt,
        subject: &mut Subject<'a>,
    ) -> Result<Granted, Refusal> {
        // Only a test challenge takes an empty answer, so elsewhere it need not cost the token.
        if attempt.solution.is_none() && attempt.work.is_none() && !config.test_keys {
            return Err(Refusal::NothingToCheck);
        }
        let now = self.clock.now();
        let token = Token::parse(&attempt.token).ok_or(Refusal::UnknownToken)?;
        let challenge = self.take(token, now).await?;
        let site = match challenge.expected {
            Expected::Test { .. } => config
                .test_keys
                .then_some((test_keys::SITEKEY, challenge.site)),
            _ => config
                .site_by_id(challenge.site)
                .map(|site| (site.key.as_str(), site.allowance)),
        };
        let (site, allowance) = site.ok_or(Refusal::SiteRemoved)?;
        *subject = Subject {
            site,
            kind: challenge.kind.clone().into(),
        };

        let guard = self.guard(config, allowance, now);
        let checked = self.check(&challenge, token, attempt, now).await;
        let method = if let Expected::Wait { .. } = challenge.expected {
            Method::Work
        } else {
            Method::Puzzle
        };
        let noted = match (challenge.client, &checked) {
            (None, _) => Ok(()),
            (Some(_), Ok(())) => guard.note_pass(method).await,
            (Some(client), Err(_)) => guard.note_wrong_answer(client).await,
        };
        noted.map_err(|error| self.store_failed(error))?;
        checked?;

        let (id, expires_in) = (VerificationId::new(challenge.site), config.verification_ttl);
        let pass = Pass {
            solved: now,
            method,
            context: challenge.context,
        };
        let keep = async {
            let record = record::encode(
                &pass,
                challenge.site,
                now + Millis::from(expires_in) * SECOND,
            )?;
            self.store.put_id(id.key(), record, now).await
        };
        keep.await.map_err(|error| self.store_failed(error))?;
        self.telemetry
            .passed(subject, now.saturating_sub(challenge.issued));
        Ok(Granted {
            id: id.text(),
            expires_in,
        })
    }

    async fn take(&self, token: Token, now: Millis) -> Result<Challenge, Refusal> {
        let taken = self.store.take_challenge(token.key(), now).await;
        let decoded = taken.and_then(record::decode_taken);
        let challenge = decoded.map_err(|error| self.store_failed(error))?;
        if challenge.is_none()
            && self.mint.suspects_replicas(token, now)
            && self.store.census().is_some()
        {
            tracing::warn!(
                "tokens from another instance keep arriving, and fail here because the store is this process's memory. \
                 Give all replicas the same store = \"redis://…\", or run only one"
            );
        }
        challenge.ok_or(Refusal::UnknownToken)
    }

    /// The work comes last, so that a guesser cannot make the server do any.
    async fn check(
        &self,
        challenge: &Challenge,
        token: Token,
        attempt: Attempt,
        now: Millis,
    ) -> Result<(), Refusal> {
        match challenge.expected {
            Expected::Solution(right)
                if attempt.solution.flatten() != Some(Answer::from_bytes(right)) =>
            {
                return Err(Refusal::WrongSolution);
            }
            Expected::Wait { seconds }
                if now
                    < challenge
                        .issued
                        .saturating_add(Millis::from(seconds) * SECOND) =>
            {
                return Err(Refusal::TooEarly);
            }
            Expected::Test { passes: false } => return Err(Refusal::WrongSolution),
            _ => {}
        }
        let Some(work) = challenge.work else {
            return Ok(());
        };
        let numbers = attempt.work.unwrap_or_default();
        let done = self
            .checking
            .run(move || work.is_done(&token.seed(), &numbers))
            .await;
        done.ok_or(Refusal::Crashed)?
            .then_some(())
            .ok_or(Refusal::BadWork)
    }
}
