//! Step two: take the token, check the answer, and issue an id.

use std::net::IpAddr;
use std::time::Duration;

use super::id::VerificationId;
use super::record::{self, Challenge, Expected, Pass, Skip};
use super::report::Trace;
use super::token::Token;
use super::{Blocker, Receipt, Refusal, Service};
use crate::clock::{Millis, SECOND};
use crate::config::Config;
use crate::console::InForce;
use crate::policy::address::Client;
use crate::policy::site::Site;
use crate::puzzle::Answer;
use crate::store;

pub struct AnswerInput {
    pub token: String,
    /// `Some(None)` is a solution that fits no puzzle.
    pub solution: Option<Option<Answer>>,
    pub work: Option<Vec<u64>>,
    /// The site under which a refusal is counted, if the token is unknown and so names none.
    pub sitekey: Option<String>,
}

impl AnswerInput {
    pub(super) fn is_empty(&self) -> bool {
        self.solution.is_none() && self.work.is_none()
    }
}

pub struct IssuedId {
    pub id: String,
    pub expires_in: Duration,
    pub receipt: Option<Receipt>,
}

impl Service {
    pub(super) async fn check_answer<'a>(
        &self,
        config: &'a Config,
        input: AnswerInput,
        address: IpAddr,
        trace: &mut Trace<'a>,
    ) -> Result<IssuedId, Refusal> {
        let measures = self.measures().await;
        let now = self.clock.now();
        let token = Token::parse(&input.token).ok_or(Refusal::UnknownToken)?;
        let challenge = self.take_challenge(token, now).await?;
        let site = config
            .sites
            .by_id(challenge.site)
            .ok_or(Refusal::SiteRemoved)?;
        trace.set_site(site, challenge.kind_label.clone());
        trace.route = Some(challenge.route());
        trace.action = Some(challenge.context.action.clone());
        trace.rule = challenge.admitted.rules.first().cloned();

        if let Some(blocker) = blocker(config, &measures, site, &challenge, address) {
            return Err(Refusal::Blocked(blocker));
        }
        let checked = self
            .compare(&challenge, token, input, (site, address), now)
            .await;
        let took = now.saturating_sub(challenge.issued);
        let is_puzzle = matches!(challenge.expected, Expected::Solution(_));
        if let Some(console) = &self.console
            && is_puzzle
            && !challenge.admitted.is_later_try
        {
            console.count_first_try(site.quota_id, checked.is_ok(), took);
        }
        let guard = self.guard(config, site, now);
        let counted = match (challenge.client, &checked) {
            (None, _) | (_, Err(Refusal::Panicked)) => Ok(()),
            (Some(_), Ok(())) => guard.count_pass(challenge.route()).await,
            (Some(client), Err(_)) => guard.count_wrong_answer(client).await,
        };
        counted.map_err(|error| self.store_failed(error))?;
        checked?;

        let issued = self.issue_id(config, site, challenge, now).await;
        let issued = issued.map_err(|error| self.store_failed(error))?;
        self.report_pass(config, trace, took, is_puzzle);
        Ok(issued)
    }

    async fn issue_id(
        &self,
        config: &Config,
        site: &Site,
        challenge: Challenge,
        now: Millis,
    ) -> store::Result<IssuedId> {
        if let Some(Skip::Calm(slot)) = challenge.admitted.skip {
            self.quota(site, now).count_pass(slot).await?;
        }
        let receipt = self.issue_receipt(site, &challenge, now).await?;
        let (id, expires_in) = (VerificationId::new(site.id), config.verification_ttl);
        let pass = Pass {
            solved: now,
            method: challenge.route(),
            context: challenge.context,
            rules: challenge.admitted.rules,
        };
        let expires = now + expires_in.as_millis() as Millis;
        let record = record::encode(&pass, site.quota_id, expires)?;
        self.store.put_id(id.key(), record, now).await?;
        Ok(IssuedId {
            id: id.text(),
            expires_in,
            receipt,
        })
    }

    async fn take_challenge(&self, token: Token, now: Millis) -> Result<Challenge, Refusal> {
        let taken = self.store.take_challenge(token.key(), now).await;
        let decoded = taken.and_then(|taken| record::decode_taken(taken, now));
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
        (site, address): (&Site, IpAddr),
        now: Millis,
    ) -> Result<(), Refusal> {
        let (is_right, refusal) = match challenge.expected {
            Expected::Solution(right) => (
                input.solution.flatten() == Some(Answer::from_bytes(right)),
                Refusal::WrongSolution,
            ),
            Expected::Wait { seconds } => {
                let waited = now.saturating_sub(challenge.issued);
                (waited >= Millis::from(seconds) * SECOND, Refusal::TooEarly)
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
        let turn = self.checking_queue.turn(site.quota_id, address).await;
        let check = move || {
            let _turn = turn;
            #[cfg(test)]
            assert_ne!(numbers, super::test_service::WORK_THAT_PANICS);
            work.is_done(&token.seed(), &numbers, &mut rand::rng())
        };
        match self.checking_pool.run(check).await {
            Some(true) => Ok(()),
            Some(false) => Err(Refusal::BadWork),
            None => Err(Refusal::Panicked),
        }
    }
}

/// A block falls on whoever answers, and on whoever asked for the challenge and handed it on.
fn blocker(
    config: &Config,
    measures: &InForce,
    site: &Site,
    challenge: &Challenge,
    address: IpAddr,
) -> Option<Blocker> {
    if matches!(challenge.expected, Expected::Fixed { .. }) {
        return None;
    }
    let asker = challenge
        .client
        .filter(|&asker| asker != Client::from(address));
    let mut addresses = [address]
        .into_iter()
        .chain(asker.map(Client::first_address));
    let (rules, matched) = (&config.rules, &challenge.admitted.rules);
    addresses.find_map(
        |address| match rules.blocking_answer(site.id, address, matched) {
            Some(rule) => Some(Blocker::Rule(rule.name.clone())),
            None => measures
                .blocks(site.quota_id, address, &rules.geoip)
                .then_some(Blocker::Console),
        },
    )
}
