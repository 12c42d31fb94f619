//! Step one: make a challenge and keep what its answer must be.

use std::net::IpAddr;
use std::sync::Arc;

use rand::seq::IndexedRandom;

use super::record::{self, Challenge, Context, Expected};
use super::telemetry::{Step, Subject};
use super::token::Token;
use super::{Refusal, Service};
use crate::clock::{Millis, SECOND};
use crate::config::test_keys::{self, Outcome};
use crate::config::{Config, Site, origin_hostname};
use crate::digest::SiteId;
use crate::guard::{Client, Demand, Method, Terms, Work};
use crate::puzzle::Puzzle;
use crate::render::{self, Picture};

/// A slow phone needs about four times as long as the reference desktop; the rest is for bad luck.
const TIME_PER_WORK_SECOND: f64 = 6.0;
/// So much work fits into the time for the puzzle itself.
const WORK_SECONDS_COVERED: f64 = 1.0;

pub struct Ask {
    pub sitekey: Option<String>,
    pub action: String,
    pub cdata: String,
    pub method: Method,
    pub origin: Option<String>,
    pub address: IpAddr,
}

pub struct Issued {
    pub token: Token,
    pub expires_in: u32,
    pub task: Task,
    pub work: Option<Work>,
    pub offers_no_puzzle: bool,
}

pub enum Task {
    Puzzle(Puzzle, Picture),
    Wait { seconds: u32 },
    Test { passes: bool },
}

/// A challenge that is not stored yet.
struct Draft {
    site: SiteId,
    allowance: SiteId,
    task: Task,
    work: Option<Work>,
    client: Option<Client>,
    offers_no_puzzle: bool,
}

impl Service {
    pub async fn challenge(&self, ask: Ask) -> Result<Issued, Refusal> {
        let config = self.config();
        let mut subject = Subject::default();
        let issued = self.issue(&config, ask, &mut subject).await;
        match &issued {
            Ok(_) => self.telemetry.issued(&subject),
            Err(refusal) => self.telemetry.refused(Step::Challenge, &subject, refusal),
        }
        issued
    }

    async fn issue<'a>(
        &self,
        config: &'a Config,
        ask: Ask,
        subject: &mut Subject<'a>,
    ) -> Result<Issued, Refusal> {
        let now = self.clock.now();
        let hostname = ask.origin.as_deref().map(origin_hostname);
        let sitekey = ask
            .sitekey
            .as_deref()
            .map(str::trim)
            .filter(|key| !key.is_empty());
        let draft = match sitekey
            .and_then(test_keys::of_sitekey)
            .filter(|_| config.test_keys)
        {
            Some(outcome) => {
                *subject = Subject {
                    site: test_keys::SITEKEY,
                    kind: "test".into(),
                };
                Draft::test(outcome)
            }
            None => {
                let site = sitekey.map_or(config.sites.first(), |key| config.site_by_key(key));
                let site = site.ok_or(Refusal::UnknownSitekey)?;
                let kind = if ask.method == Method::Work {
                    "work"
                } else {
                    site.kind.name()
                };
                *subject = Subject {
                    site: &site.key,
                    kind: kind.into(),
                };
                if let Some(name) = &hostname
                    && !name.as_ref().is_some_and(|name| site.allows(name))
                {
                    return Err(Refusal::OriginNotAllowed(name.clone()));
                }
                self.draft(config, site, &ask, now).await?
            }
        };
        let context = Context {
            hostname: hostname.flatten().unwrap_or_default(),
            action: ask.action,
            cdata: ask.cdata,
        };
        let Draft {
            site,
            allowance,
            task,
            work,
            client,
            offers_no_puzzle,
        } = draft;
        let (token, expires_in) = (
            self.mint.token(now),
            config.challenge_ttl + extra_time(&task, work),
        );
        let challenge = Challenge {
            site,
            issued: now,
            kind: subject.kind.to_string(),
            expected: task.expected(),
            work,
            client,
            context,
        };
        let keep = async {
            let record = record::encode(
                &challenge,
                allowance,
                now + Millis::from(expires_in) * SECOND,
            )?;
            self.store.put_challenge(token.key(), record, now).await
        };
        keep.await.map_err(|error| self.store_failed(error))?;
        Ok(Issued {
            token,
            expires_in,
            task,
            work,
            offers_no_puzzle,
        })
    }

    async fn draft(
        &self,
        config: &Config,
        site: &Arc<Site>,
        ask: &Ask,
        now: Millis,
    ) -> Result<Draft, Refusal> {
        if ask.method == Method::Work && !site.no_puzzle {
            return Err(Refusal::NoPuzzleDisabled);
        }
        // Before the charge, so that a shed request counts against nobody.
        if ask.method == Method::Puzzle && self.places.available_permits() == 0 {
            return Err(Refusal::Overloaded);
        }
        let demand = self
            .guard(config, site.allowance, now)
            .admit(ask.address, ask.method)
            .await;
        let Terms {
            work,
            wait,
            client,
            escalated,
        } = match demand.map_err(|error| self.store_failed(error))? {
            Demand::Granted(terms) => terms,
            Demand::Limited { wait } => {
                return Err(Refusal::RateLimited {
                    seconds: wait.div_ceil(SECOND),
                });
            }
            Demand::Denied => return Err(Refusal::Denied),
        };
        let (task, work) = match ask.method {
            Method::Puzzle => (
                self.draw(Arc::clone(site)).await?,
                site.work.then_some(work),
            ),
            Method::Work => (Task::Wait { seconds: wait }, Some(work)),
        };
        if let Some(work) = work {
            self.telemetry.work_asked(&site.key, work, escalated);
        }
        Ok(Draft {
            site: site.id,
            allowance: site.allowance,
            task,
            work,
            client,
            offers_no_puzzle: site.no_puzzle,
        })
    }

    async fn draw(&self, site: Arc<Site>) -> Result<Task, Refusal> {
        // Only now, so that clients who are refused anyway take no place from others.
        let place = Arc::clone(&self.places).acquire_owned().await;
        let job = move || {
            let _place = place;
            let rng = &mut rand::rng();
            let puzzle = Puzzle::generate(site.kind, site.blanks, rng);
            let picture = render::draw(&puzzle, site.packs.choose(rng)?, site.distortion, rng);
            Some(Task::Puzzle(puzzle, picture))
        };
        self.drawing
            .run(job)
            .await
            .flatten()
            .ok_or(Refusal::Crashed)
    }
}

impl Draft {
    fn test(outcome: Outcome) -> Self {
        let task = Task::Test {
            passes: outcome != Outcome::Fail,
        };
        Self {
            site: SiteId::of(test_keys::SITEKEY),
            allowance: SiteId::of(test_keys::SITEKEY),
            task,
            work: None,
            client: None,
            offers_no_puzzle: false,
        }
    }
}

impl Task {
    fn expected(&self) -> Expected {
        match *self {
            Self::Puzzle(ref puzzle, _) => Expected::Solution(puzzle.answer().to_bytes()),
            Self::Wait { seconds } => Expected::Wait { seconds },
            Self::Test { passes } => Expected::Test { passes },
        }
    }
}

/// Seconds that the work and the wait add to a challenge's life.
fn extra_time(task: &Task, work: Option<Work>) -> u32 {
    let uncovered = (work.map_or(0.0, Work::seconds) - WORK_SECONDS_COVERED).max(0.0);
    let wait = if let Task::Wait { seconds } = *task {
        seconds
    } else {
        0
    };
    (uncovered * TIME_PER_WORK_SECOND) as u32 + wait
}
