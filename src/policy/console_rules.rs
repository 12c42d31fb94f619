//! The rules that an operator starts in the console: blocks, and "under attack".
//!
//! These rules are one document in the durable store. Every replica enforces them, even one that has
//! no console of its own.

use std::sync::Arc;
use std::time::{Duration, Instant};

use arc_swap::ArcSwapOption;
use serde::{Deserialize, Serialize};
use tokio::sync::Mutex;

use super::address::{Span, Target};
use super::{Conditions, Effect, Rule, RuleOrigin, RulesInForce};
use crate::clock::{HOUR, Millis};
use crate::site_id::SiteId;
use crate::store::{Archive, Result, StoreError};

const DOCUMENT: &str = "measures";
/// "Under attack" needs no such bound, since a site has it at most once.
pub const MAX_BLOCKS: usize = 1000;
pub const MAX_DURATION: Millis = 30 * 24 * HOUR;
/// No request is judged by a copy of the rules that is older than this.
const MAX_AGE: Duration = Duration::from_secs(1);

/// A rule of the console, as it is stored.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct RuleRecord {
    pub id: u64,
    pub action: Action,
    /// `None` for all sites.
    pub site: Option<SiteId>,
    pub until: Millis,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Action {
    Block(Target),
    UnderAttack,
}

impl RuleRecord {
    /// `None` unless the rule is a block.
    pub fn target(&self) -> Option<Target> {
        match self.action {
            Action::Block(target) => Some(target),
            Action::UnderAttack => None,
        }
    }
}

impl From<RuleRecord> for Rule {
    fn from(record: RuleRecord) -> Self {
        let mut when = Conditions {
            site: record.site,
            ..Conditions::default()
        };
        match record.target() {
            Some(Target::Range(range)) => when.ranges = Some(Span::of(range).into_iter().collect()),
            Some(Target::Asn(asn)) => when.asns = Some([asn].into()),
            Some(Target::Country(country)) => when.countries = Some([country].into()),
            None => {}
        }
        let (name, effect) = match record.action {
            Action::Block(_) => ("console block", Effect::Block),
            Action::UnderAttack => ("under attack", Effect::UnderAttack),
        };
        Self {
            until: Some(record.until),
            ..Self::new(name.into(), RuleOrigin::Console, when, effect)
        }
    }
}

pub struct ConsoleRules {
    archive: Arc<Archive>,
    /// Requests renew this copy, so an idle replica sends no command for it.
    cached: ArcSwapOption<Cached>,
    /// Held during a read. After one that failed, it holds when and why.
    reading: Mutex<Option<(Instant, String)>>,
}

struct Cached {
    rules: Arc<[Rule]>,
    read_began: Instant,
}

impl ConsoleRules {
    pub fn new(archive: Arc<Archive>) -> Self {
        Self {
            archive,
            cached: ArcSwapOption::empty(),
            reading: Mutex::default(),
        }
    }

    /// Fails if the rules cannot be read, since a visitor might then pass who is blocked.
    pub async fn in_force(&self) -> Result<RulesInForce> {
        let arrived = Instant::now();
        if let Some(rules) = self.fresh_at(arrived) {
            return Ok(rules);
        }
        let mut failure = self.reading.lock().await;
        match (self.fresh_at(arrived), &*failure) {
            (Some(rules), _) => Ok(rules),
            // Requests that waited for a read share its failure, or each would wait for a timeout in turn.
            (None, Some((time, error))) if arrived < *time => Err(StoreError(error.clone())),
            (None, _) => self.renew().await.inspect_err(|error| {
                *failure = Some((Instant::now(), error.0.clone()));
            }),
        }
    }

    fn fresh_at(&self, time: Instant) -> Option<RulesInForce> {
        let cached = self.cached.load();
        let copy = cached
            .as_ref()
            .filter(|copy| time < copy.read_began + MAX_AGE)?;
        Some(RulesInForce {
            rules: Arc::clone(&copy.rules),
            now: self.archive.now(),
        })
    }

    /// The rules that have not ended, oldest first.
    pub async fn list(&self) -> Result<Vec<RuleRecord>> {
        Ok(self.read().await?.unwrap_or_default())
    }

    /// Replaces a rule with the same action and site. `None` if there would be more than [`MAX_BLOCKS`].
    pub async fn start(
        &self,
        action: Action,
        site: Option<SiteId>,
        duration: Millis,
    ) -> Result<Option<RuleRecord>> {
        let id = rand::random();
        self.change(|records| {
            records.retain(|other| (other.action, other.site) != (action, site));
            let until = self.archive.now() + duration;
            let record = RuleRecord {
                id,
                action,
                site,
                until,
            };
            records.push(record);
            (records.iter().filter_map(RuleRecord::target).count() <= MAX_BLOCKS).then_some(record)
        })
        .await
    }

    /// Ends the first rule that matches, and returns it.
    pub async fn end(&self, matches: impl Fn(&RuleRecord) -> bool) -> Result<Option<RuleRecord>> {
        self.change(|records| Some(records.remove(records.iter().position(&matches)?)))
            .await
    }

    /// Returns once the change holds on every replica. `edit` returns `None` to change nothing.
    async fn change(
        &self,
        edit: impl Fn(&mut Vec<RuleRecord>) -> Option<RuleRecord>,
    ) -> Result<Option<RuleRecord>> {
        let archive = &self.archive;
        let changed = archive.update(vec![DOCUMENT.into()], |found| {
            let (mut records, now): (Vec<RuleRecord>, _) =
                (archive.decode(&found[0])?, archive.now());
            records.retain(|record| now < record.until);
            let Some(changed) = edit(&mut records) else {
                return Ok((Vec::new(), None));
            };
            // Even an empty list is stored, so that a replica can tell an undone block from a lost one.
            let document = found[0].replace(&records, now + MAX_DURATION)?;
            Ok((vec![document], Some(changed)))
        });
        let changed = changed.await?;
        if changed.is_some() {
            let reading = self.reading.lock().await;
            self.cached.store(None);
            let _ = self.renew().await;
            drop(reading);
            if archive.is_shared() {
                tokio::time::sleep(MAX_AGE).await;
            }
        }
        Ok(changed)
    }

    async fn renew(&self) -> Result<RulesInForce> {
        let read_began = Instant::now();
        let (records, now) = (self.read().await?, self.archive.now());
        if records.is_none()
            && let Some(known) = &*self.cached.load()
            && let lost @ 1.. = known
                .rules
                .iter()
                .filter(|rule| Some(now) < rule.until)
                .count()
        {
            tracing::error!(
                lost,
                "the store has lost the console's blocks and \"under attack\"; start them again"
            );
        }
        let rules = Arc::from_iter(records.into_iter().flatten().map(Rule::from));
        let cached = Cached {
            rules: Arc::clone(&rules),
            read_began,
        };
        self.cached.store(Some(Arc::new(cached)));
        Ok(RulesInForce { rules, now })
    }

    /// `None` if the document is absent or damaged.
    async fn read(&self) -> Result<Option<Vec<RuleRecord>>> {
        let found = &self.archive.read(vec![DOCUMENT.into()]).await?[0];
        let mut records: Option<Vec<RuleRecord>> = self.archive.decode_if_intact(found)?;
        if let Some(records) = &mut records {
            records.retain(|record| self.archive.now() < record.until);
        }
        Ok(records)
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

    use super::*;
    use crate::clock::{Clock, MINUTE};
    use crate::policy::address::GeoIp;
    use crate::policy::site::Site;
    use crate::policy::{Limits, Policy, Rules};
    use crate::store::LocalDocuments;

    fn block(target: &str) -> Action {
        Action::Block(Target::parse(target, &GeoIp::default()).unwrap())
    }

    fn rules_at(now: &Arc<AtomicU64>) -> ConsoleRules {
        let now = Arc::clone(now);
        let documents = Arc::new(LocalDocuments::open(None, 0));
        let archive = Archive::new(documents, Clock::new(move || now.load(Relaxed)));
        ConsoleRules::new(Arc::new(archive))
    }

    async fn is_blocked(rules: &ConsoleRules, address: &str) -> bool {
        let policy = Policy {
            site: &Site::new("a".into(), Site::DEFAULT_KIND),
            limits: &Limits::default(),
            config_rules: &Rules::default(),
            console_rules: &rules.in_force().await.unwrap(),
        };
        let request = policy.answering(address.parse().unwrap(), &[]);
        request.matches.deciding().is_some()
    }

    #[tokio::test]
    async fn a_rule_ends_by_itself_and_blocks_are_bounded() {
        let now = Arc::default();
        let rules = rules_at(&now);
        let start = async |action| rules.start(action, None, MINUTE).await.unwrap();
        let record = start(block("10.0.0.1")).await.unwrap();
        let fill = |records: &mut Vec<RuleRecord>| {
            records.resize(MAX_BLOCKS, record);
            Some(record)
        };
        rules.change(fill).await.unwrap();
        assert_eq!(start(block("10.0.0.2")).await, None);
        assert!(start(Action::UnderAttack).await.is_some());
        now.store(MINUTE - 1, Relaxed);
        assert!(is_blocked(&rules, "10.0.0.1").await);
        now.store(MINUTE, Relaxed);
        assert!(!is_blocked(&rules, "10.0.0.1").await);
        assert_eq!(rules.list().await.unwrap(), []);
    }

    #[tokio::test]
    async fn a_stored_block_of_one_ipv6_address_covers_its_client() {
        let rules = rules_at(&Arc::default());
        let action = Action::Block(Target::Range("2001:db8::7/128".parse().unwrap()));
        rules.start(action, None, MINUTE).await.unwrap();
        assert!(is_blocked(&rules, "2001:db8::ffff:1").await);
        assert!(!is_blocked(&rules, "2001:db8:0:1::7").await);
    }
}
