//! How batches become documents, and how a window is read back. docs/reference/formats.md lists the documents.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

use super::batch::Batch;
use super::counts::Counts;
use super::day::{Day, KEPT_DAYS};
use super::events::{Event, Events};
use super::merge::{Earliest, Merge};
use super::status::{STATUS_LIFE, Status};
use super::tally::Tally;
use super::window::Window;
use crate::clock::{DAY, Millis};
use crate::site_id::SiteId;
use crate::store::{Archive, Document, Found, Result, Versioned};

/// A [`Head`] remembers the latest batch of at most this many processes.
const MAX_WRITERS: usize = 64;

/// Whose history it is. The total of all sites is stored separately, so that reading it costs the same
/// however many sites there are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Scope {
    All,
    Site(SiteId),
}

impl From<Option<SiteId>> for Scope {
    fn from(site: Option<SiteId>) -> Self {
        site.map_or(Self::All, Self::Site)
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::All => f.write_str("all"),
            Self::Site(site) => site.fmt(f),
        }
    }
}

impl Scope {
    fn head(self) -> String {
        format!("{self}:head")
    }

    fn tally(self, window: Window, period: u64) -> String {
        let unit = match window {
            Window::Hour => "minute",
            Window::Day => "hour",
            Window::Week => "six-hours",
        };
        format!("{self}:{unit}:{period}")
    }

    fn day(self, day: u64) -> String {
        format!("{self}:day:{day}")
    }

    fn events(self, hour: u64) -> String {
        format!("{self}:events:{hour}")
    }
}

/// Names a batch, so that one whose write timed out can be sent again without counting twice.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct BatchId {
    pub writer: u64,
    pub number: u64,
}

/// The document that every write to a scope changes.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Head {
    /// When the first replica began to count, which may be long before any wrote.
    pub since: Earliest,
    pub status: Status,
    written: Vec<BatchId>,
}

impl Head {
    fn add(&mut self, id: BatchId, batch: &Batch, now: Millis) {
        self.since.merge_from(&batch.began);
        self.status.merge_from(&batch.status);
        self.status.forget_old(now);
        self.written.retain(|earlier| earlier.writer != id.writer);
        self.written.insert(0, id);
        self.written.truncate(MAX_WRITERS);
    }

    fn has(&self, id: BatchId) -> bool {
        let covers = |latest: &BatchId| latest.writer == id.writer && latest.number >= id.number;
        self.written.iter().any(covers)
    }
}

impl Versioned for Head {}

/// Adds up two copies of one of the history's documents, each of which has counted other requests.
/// `None` for a document of another name.
pub fn merge_documents(name: &str, stored: &[u8], added: &[u8]) -> Option<Vec<u8>> {
    match name
        .split(':')
        .nth(1)
        .filter(|_| !name.ends_with(":damaged"))?
    {
        "head" => Head::merge_bytes(stored, added, |head, added| {
            head.since.merge_from(&added.since);
            head.status.merge_from(&added.status);
        }),
        "events" => Events::merge_bytes(stored, added, |events, added| {
            events.merge_from(&added);
            events.trim();
        }),
        "day" => Day::merge_bytes(stored, added, |day, added| {
            day.merge_from(&added);
            day.trim();
        }),
        _ => Tally::merge_bytes(stored, added, |tally, added| {
            tally.merge_from(&added);
            tally.trim();
        }),
    }
}

/// A window of one scope.
pub struct Summary {
    pub now: Millis,
    pub tally: Tally,
    /// The start and the counts of each period, oldest first.
    pub chart: Vec<(Millis, Counts)>,
}

pub async fn write_batch(
    archive: &Archive,
    scope: Scope,
    id: BatchId,
    batch: &Batch,
) -> Result<()> {
    if !add_batch(archive, scope, id, batch, None).await? {
        let earlier = days_of_week(archive, scope).await?;
        add_batch(archive, scope, id, batch, Some(&earlier)).await?;
    }
    Ok(())
}

/// Releases without daily figures kept only the week, so a missing day starts from `earlier`. Until that
/// has been read, a batch that meets a missing day writes nothing and returns false.
async fn add_batch(
    archive: &Archive,
    scope: Scope,
    id: BatchId,
    batch: &Batch,
    earlier: Option<&BTreeMap<u64, Day>>,
) -> Result<bool> {
    let (tallies, mut days) = (by_period(batch), by_day(batch));
    for &day in earlier.iter().flat_map(|earlier| earlier.keys()) {
        days.entry(day).or_default();
    }
    let mut names = vec![scope.head()];
    names.extend(tallies.keys().map(|&(window, at)| scope.tally(window, at)));
    names.extend(batch.events.keys().map(|&hour| scope.events(hour)));
    names.extend(days.keys().map(|&day| scope.day(day)));
    let add = |found: &[Found]| -> Result<(Vec<Document>, bool)> {
        let (mut head, now): (Head, _) = (archive.decode(&found[0])?, archive.now());
        if head.has(id) {
            return Ok((Vec::new(), true));
        }
        let (found, found_days) = found.split_at(found.len() - days.len());
        let lacks_day = found_days.iter().any(|found| found.data().is_none());
        if lacks_day && earlier.is_none() && found[0].data().is_some() {
            return Ok((Vec::new(), false));
        }
        head.add(id, batch, now);
        let mut documents = vec![found[0].replace(&head, now + STATUS_LIFE)];
        let (found_tallies, found_events) = found[1..].split_at(tallies.len());
        for (found, (&(window, period), added)) in found_tallies.iter().zip(&tallies) {
            let mut tally: Tally = archive.decode(found)?;
            tally.merge_from(added);
            tally.trim();
            documents.push(found.replace(&tally, window.expiry(period)));
        }
        for (found, (&hour, added)) in found_events.iter().zip(&batch.events) {
            let mut events: Events = archive.decode(found)?;
            events.merge_from(added);
            events.trim();
            documents.push(found.replace(&events, Window::Day.expiry(hour)));
        }
        for (found, (&number, added)) in found_days.iter().zip(&days) {
            let seed = earlier.and_then(|earlier| earlier.get(&number));
            let mut day = match seed.filter(|_| found.data().is_none()) {
                Some(seed) => seed.clone(),
                None => archive.decode(found)?,
            };
            day.merge_from(added);
            day.trim();
            documents.push(found.replace(&day, (number + KEPT_DAYS) * DAY));
        }
        Ok((documents, true))
    };
    archive.update(names, add).await
}

pub async fn head(archive: &Archive, scope: Scope) -> Result<Head> {
    archive.decode(&archive.read(vec![scope.head()]).await?[0])
}

pub async fn summary(archive: &Archive, scope: Scope, window: Window) -> Result<Summary> {
    let now = archive.now();
    let names = window.periods(now).map(|at| scope.tally(window, at));
    let (mut sum, mut chart) = (Tally::default(), Vec::new());
    for (period, found) in window
        .periods(now)
        .zip(archive.read(names.collect()).await?)
    {
        let tally: Tally = archive.decode(&found)?;
        chart.push((period * window.step(), tally.figures.total));
        sum.merge_from(&tally);
    }
    Ok(Summary {
        now,
        tally: sum,
        chart,
    })
}

/// The start and the figures of each day that is kept, oldest first.
pub async fn days(archive: &Archive, scope: Scope) -> Result<Vec<(Millis, Day)>> {
    let today = archive.now() / DAY;
    let numbers = (today + 1).saturating_sub(KEPT_DAYS)..=today;
    let mut earlier = days_of_week(archive, scope).await?;
    let names = numbers.clone().map(|day| scope.day(day));
    let found = archive.read(names.collect()).await?;
    let days = numbers.zip(found).map(|(number, found)| {
        let day = match found.data() {
            Some(_) => archive.decode(&found)?,
            None => earlier.remove(&number).unwrap_or_default(),
        };
        Ok((number * DAY, day))
    });
    days.collect()
}

async fn days_of_week(archive: &Archive, scope: Scope) -> Result<BTreeMap<u64, Day>> {
    let (week, mut days) = (Window::Week, BTreeMap::<_, Day>::new());
    let periods = week.periods(archive.now());
    let names = periods.clone().map(|at| scope.tally(week, at));
    for (period, found) in periods.zip(archive.read(names.collect()).await?) {
        if found.data().is_some() {
            let day = days.entry(period * week.step() / DAY).or_default();
            day.add(&archive.decode::<Tally>(&found)?.figures);
        }
    }
    Ok(days)
}

fn by_day(batch: &Batch) -> BTreeMap<u64, Day> {
    let mut days = BTreeMap::<_, Day>::new();
    for (minute, tally) in &batch.minutes {
        let day = days.entry(minute * Window::Hour.step() / DAY).or_default();
        day.add(&tally.figures);
    }
    days
}

/// The events of the last day.
pub async fn events(archive: &Archive, scope: Scope) -> Result<Vec<Event>> {
    let hours = Window::Day.periods(archive.now());
    let mut events = Vec::new();
    for found in archive
        .read(hours.map(|at| scope.events(at)).collect())
        .await?
    {
        events.extend(archive.decode::<Events>(&found)?.0);
    }
    Ok(events)
}

/// What a batch adds to each period of each window. The week's periods get no networks and no
/// mailboxes, which are kept for only a day.
fn by_period(batch: &Batch) -> BTreeMap<(Window, u64), Tally> {
    let mut periods = BTreeMap::<_, Tally>::new();
    for (minute, tally) in &batch.minutes {
        for window in Window::ALL {
            let period = window.period(minute * Window::Hour.step());
            let sum = periods.entry((window, period)).or_default();
            sum.figures.merge_from(&tally.figures);
            if window != Window::Week {
                sum.locations.merge_from(&tally.locations);
                sum.emails.merge_from(&tally.emails);
            }
        }
    }
    periods
}
