//! Step one: make a challenge, and store what its answer must be.

use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use rand::seq::IndexedRandom;

use super::record::{self, Challenge, Expected, PageContext};
use super::telemetry::RequestLabels;
use super::token::Token;
use super::{DrawnPuzzle, Refusal, Service, Task};
use crate::clock::{Millis, SECOND};
use crate::config::Config;
use crate::guard::policy::{self, Requirement};
use crate::guard::{Admission, Client, Method, Work};
use crate::site::{Site, origin_hostname};

/// A challenge lives 6 s longer for each second of work after the first. A slow phone needs about
/// four times as long as the reference machine, and the rest allows for bad luck.
const EXTRA_SECONDS_PER_WORK_SECOND: f64 = 6.0;

pub struct ChallengeInput {
    /// Empty for the first site.
    pub sitekey: String,
    pub action: String,
    pub cdata: String,
    pub method: Method,
    /// The `Origin` header.
    pub origin: Option<String>,
    pub address: IpAddr,
}

impl ChallengeInput {
    pub(super) fn page_context(&self) -> PageContext {
        PageContext {
            hostname: self
                .origin
                .as_deref()
                .and_then(origin_hostname)
                .unwrap_or_default(),
            action: self.action.clone(),
            cdata: self.cdata.clone(),
        }
    }
}

pub struct Issued {
    pub token: Token,
    pub expires_in: Duration,
    pub task: Task,
    pub work: Option<Work>,
    pub offers_no_puzzle: bool,
}

impl Service {
    pub(super) async fn issue_challenge<'a>(
        &self,
        config: &'a Config,
        input: ChallengeInput,
        labels: &mut RequestLabels<'a>,
    ) -> Result<Issued, Refusal> {
        let now = self.clock.now();
        let site = match input.sitekey.trim() {
            "" => config.sites.configured.first(),
            key => config.sites.by_key(key),
        };
        let site = site.ok_or(Refusal::UnknownSitekey)?;
        *labels = RequestLabels::new(site, kind_label(site, input.method));

        let context = input.page_context();
        let hostname = Some(&context.hostname).filter(|name| !name.is_empty());
        if input.origin.is_some() && !hostname.is_some_and(|name| site.allows(name)) {
            return Err(Refusal::OriginNotAllowed {
                hostname: hostname.cloned(),
                hint: hostname.and_then(|name| site.hint_for(name)),
            });
        }
        let (client, requirement) = self.admit(config, site, &input, now).await?;
        let kind = kind_label(site, requirement.method);
        *labels = RequestLabels::new(site, kind);
        let (task, expected) = match requirement.method {
            Method::Puzzle => self.draw(Arc::clone(site)).await?,
            Method::Work => {
                let seconds = requirement.wait_seconds;
                (Task::Work { wait: seconds }, Expected::Wait { seconds })
            }
        };
        if let Some(work) = requirement.work {
            self.telemetry
                .work_asked(&site.key, work, requirement.is_escalated);
        }
        let challenge = Challenge {
            site: site.id,
            issued: now,
            kind_label: kind.into(),
            expected,
            work: requirement.work,
            client,
            context,
        };
        self.store_challenge(config, site, challenge, task).await
    }

    /// Applies the limits, and decides what the client must do.
    async fn admit(
        &self,
        config: &Config,
        site: &Site,
        input: &ChallengeInput,
        now: Millis,
    ) -> Result<(Option<Client>, Requirement), Refusal> {
        match input.method {
            Method::Work if !site.offers_no_puzzle => return Err(Refusal::NoPuzzleDisabled),
            // Checked before the limits, so that a shed request counts against nobody.
            Method::Puzzle if self.drawing_queue.available_permits() == 0 => {
                return Err(Refusal::Overloaded);
            }
            _ => {}
        }
        let guard = self.guard(config, site, now);
        let admission = guard.admit(input.address, input.method).await;
        match admission.map_err(|error| self.store_failed(error))? {
            Admission::Granted { client, pressure } => Ok((
                client,
                policy::decide(site, &config.limits, input.method, pressure),
            )),
            Admission::RateLimited { retry_after } => Err(Refusal::RateLimited {
                seconds: retry_after.div_ceil(SECOND),
            }),
            Admission::Denied => Err(Refusal::Denied),
        }
    }

    async fn draw(&self, site: Arc<Site>) -> Result<(Task, Expected), Refusal> {
        // Taken after the limits, so that clients who are refused anyway never hold a permit.
        let permit = Arc::clone(&self.drawing_queue).acquire_owned().await;
        let job = move || {
            let _permit = permit;
            let rng = &mut rand::rng();
            let puzzle = site.kind.generate(site.blanks, rng);
            let picture = site.packs.choose(rng)?.draw(&puzzle, site.distortion, rng);
            let expected = Expected::Solution(puzzle.answer.to_bytes());
            Some((
                Task::Puzzle(DrawnPuzzle::new(puzzle.board, picture)),
                expected,
            ))
        };
        let drawn = self.drawing_pool.run(job).await;
        drawn.flatten().ok_or(Refusal::Panicked)
    }

    pub(super) async fn store_challenge(
        &self,
        config: &Config,
        site: &Site,
        challenge: Challenge,
        task: Task,
    ) -> Result<Issued, Refusal> {
        let now = challenge.issued;
        let token = self.tokens.issue(now);
        let expires_in = config.challenge_ttl + extra_time(&challenge);
        let put = async {
            let record = record::encode(
                &challenge,
                site.quota_id,
                now + expires_in.as_millis() as Millis,
            )?;
            self.store.put_challenge(token.key(), record, now).await
        };
        put.await.map_err(|error| self.store_failed(error))?;
        Ok(Issued {
            token,
            expires_in,
            task,
            work: challenge.work,
            offers_no_puzzle: site.offers_no_puzzle,
        })
    }
}

fn kind_label(site: &Site, method: Method) -> &'static str {
    match method {
        Method::Puzzle => site.kind.name(),
        Method::Work => method.name(),
    }
}

/// What the work and the wait add to a challenge's life.
fn extra_time(challenge: &Challenge) -> Duration {
    let long_work = (challenge.work.map_or(0.0, Work::seconds) - 1.0).max(0.0);
    let wait = match challenge.expected {
        Expected::Wait { seconds } => seconds,
        _ => 0,
    };
    Duration::from_secs((long_work * EXTRA_SECONDS_PER_WORK_SECOND) as u64 + u64::from(wait))
}
