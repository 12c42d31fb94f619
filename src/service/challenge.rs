//! Step one: make a challenge, and store what its answer must be.

use std::sync::Arc;
use std::time::Duration;

use rand::seq::IndexedRandom;

use super::admit::Request;
use super::queue::Turn;
use super::record::{self, Admitted, Challenge, Expected, PageContext};
use super::report::Trace;
use super::token::Token;
use super::{DrawnPuzzle, Receipt, Refusal, Service, Task};
use crate::clock::Millis;
use crate::config::Config;
use crate::policy::site::{Site, origin_hostname};
use crate::policy::{Method, Route, Visitor, Work};
use crate::render::Distortion;

/// A challenge lives 6 s longer for each second of work after the first. A slow phone needs about
/// four times as long as the reference machine, and the rest allows for bad luck.
const EXTRA_SECONDS_PER_WORK_SECOND: f64 = 6.0;

pub struct ChallengeInput {
    /// Empty for the first site.
    pub sitekey: String,
    pub action: String,
    pub cdata: String,
    pub method: Method,
    pub receipt: Option<Receipt>,
    /// It follows another challenge of the same visit. This changes only what is counted.
    pub again: bool,
    pub visitor: Visitor,
}

impl ChallengeInput {
    pub(super) fn into_context(self, hostname: String) -> PageContext {
        PageContext {
            hostname,
            action: self.action,
            cdata: self.cdata,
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
        trace: &mut Trace<'a>,
    ) -> Result<Issued, Refusal> {
        let measures = self.measures().await;
        let now = self.clock.now();
        let site = config.sites.requested(&input.sitekey);
        let site = site.ok_or(Refusal::UnknownSitekey)?;
        let asked = match input.method {
            Method::Puzzle => Route::Puzzle,
            Method::Work => Route::Work,
            Method::Silent => Route::Silent,
        };
        trace.set_site(site, kind_label(site, asked));

        let hostname = allowed_hostname(site, &input.visitor)?;
        let matches = config.rules.matching(site.id, &input.visitor);
        let reported = matches.deciding().or(matches.0.first().copied());
        trace.rule = reported.map(|rule| rule.name.clone());
        let honours_receipts = !site.remember.is_zero() && !measures.is_under_attack(site.quota_id);
        let receipt = input.receipt.filter(|_| honours_receipts);
        let request = Request {
            config,
            site,
            visitor: &input.visitor,
            matches: &matches,
            measures: &measures,
            method: input.method,
            receipt: receipt.map(|receipt| receipt.key(site, &hostname)),
            now,
        };
        let grant = self.admit(&request).await;
        // A visitor who needs a puzzle will ask again, and is counted then.
        if !matches!(grant, Err(Refusal::PuzzleRequired)) {
            self.report_matches(site, &matches);
        }
        let grant = grant?;
        self.telemetry.decided(&site.key, grant.reason);
        let kind = kind_label(site, grant.route);
        trace.set_site(site, kind);
        trace.route = Some(grant.route);

        let requirement = request.requirement(grant.route, grant.pressure);
        let (task, expected) = match grant.turn {
            Some(turn) => {
                self.draw(turn, Arc::clone(site), requirement.distortion)
                    .await?
            }
            None => {
                let seconds = requirement.wait_seconds;
                (Task::Work { wait: seconds }, Expected::Wait { seconds })
            }
        };
        if let Some(work) = requirement.work {
            self.telemetry
                .work_asked(&site.key, work, requirement.is_escalated);
        }
        let is_later_try = input.again && grant.route == Route::Puzzle && self.console.is_some();
        let challenge = Challenge {
            site: site.id,
            issued: now,
            kind_label: kind.into(),
            expected,
            work: requirement.work,
            client: grant.client,
            context: input.into_context(hostname),
            admitted: Admitted {
                skip: grant.skip,
                rules: matches.names(),
                is_later_try,
            },
        };
        self.store_challenge(config, site, challenge, task).await
    }

    async fn draw(
        &self,
        turn: Turn,
        site: Arc<Site>,
        distortion: Distortion,
    ) -> Result<(Task, Expected), Refusal> {
        #[cfg(test)]
        let skips_picture = self.skips_pictures;
        let job = move || {
            let _turn = turn;
            let rng = &mut rand::rng();
            let puzzle = site.kind.generate(site.blanks, rng);
            let expected = Expected::Solution(puzzle.answer.to_bytes());
            #[cfg(test)]
            if skips_picture {
                return Some((DrawnPuzzle::new(puzzle.board, Default::default()), expected));
            }
            let picture = site.packs.choose(rng)?.draw(&puzzle, distortion, rng);
            Some((DrawnPuzzle::new(puzzle.board, picture), expected))
        };
        let drawn = self.drawing_pool.run(job).await;
        let (puzzle, expected) = drawn.flatten().ok_or(Refusal::Panicked)?;
        Ok((Task::Puzzle(puzzle), expected))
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
        let wait = match challenge.expected {
            Expected::Wait { seconds } => seconds,
            _ => 0,
        };
        let expires_in = lifetime(config, challenge.work, wait);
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

/// The hostname of the visitor's page, which is empty if the request has no `Origin`.
pub fn allowed_hostname(site: &Site, visitor: &Visitor) -> Result<String, Refusal> {
    let Some(origin) = visitor.origin() else {
        return Ok(String::new());
    };
    match origin_hostname(&origin).filter(|name| !name.is_empty()) {
        Some(name) if site.allows(&name) => Ok(name),
        hostname => Err(Refusal::OriginNotAllowed {
            hint: hostname.as_ref().and_then(|name| site.hint_for(name)),
            hostname,
        }),
    }
}

fn kind_label(site: &Site, route: Route) -> &'static str {
    match route {
        Route::Puzzle => site.kind.name(),
        _ => route.name(),
    }
}

/// `challenge_ttl`, and what the work and the wait add to it.
pub fn lifetime(config: &Config, work: Option<Work>, wait_seconds: u32) -> Duration {
    let long_work = (work.map_or(0.0, Work::seconds) - 1.0).max(0.0);
    let extra = (long_work * EXTRA_SECONDS_PER_WORK_SECOND) as u64 + u64::from(wait_seconds);
    config.challenge_ttl + Duration::from_secs(extra)
}
