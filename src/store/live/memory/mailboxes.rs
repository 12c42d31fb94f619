//! Each site's bounded table of mailboxes, with their passes of the last day.

use std::collections::HashMap;

use super::entry::{Entry, Series};
use crate::clock::{MINUTE, Millis};
use crate::digest::Digest;
use crate::site_id::SiteId;
use crate::store::{MailboxPass, MailboxVerdict};

/// A sweep walks all the tables, and entries live for a day, so it is rarely done.
const SWEEP_INTERVAL: Millis = 10 * MINUTE;

type Table = HashMap<Digest, Box<[Series]>>;

pub struct Mailboxes {
    sites: HashMap<SiteId, Tables>,
    max_per_site: usize,
    next_sweep: Millis,
}

#[derive(Default)]
struct Tables {
    /// Mailboxes that have reached their limit. Dropping one would lift it.
    kept: Table,
    droppable: Table,
}

impl Mailboxes {
    pub fn new(max_per_site: usize) -> Self {
        Self {
            sites: HashMap::new(),
            max_per_site,
            next_sweep: 0,
        }
    }

    pub fn count(&mut self, pass: &MailboxPass, limit: u32, now: Millis) -> MailboxVerdict {
        let tables = self.sites.entry(pass.site).or_default();
        let (mut all, was_kept) = tables.remove(pass.mailbox);
        all.retain(|series| is_live(series, now));
        let has_room = all.len() < limit as usize;
        let is_open = |series: &&mut Series| {
            series.sender == pass.sender
                && series.passes < MailboxPass::SERIES_PASSES
                && now < series.first + MailboxPass::SERIES_TIME
        };
        let mut verdict = MailboxVerdict::Accepted;
        match all.iter_mut().find(is_open) {
            Some(series) => (series.passes, series.last) = (series.passes + 1, now),
            None if has_room => all.push(Series {
                sender: pass.sender,
                passes: 1,
                first: now,
                last: now,
            }),
            None => verdict = MailboxVerdict::Limited,
        }
        let keep = was_kept || all.len() >= limit as usize;
        tables.insert(pass.mailbox, &all, keep, self.max_per_site);
        verdict
    }

    pub fn sweep(&mut self, now: Millis) {
        if now >= self.next_sweep {
            self.next_sweep = now + SWEEP_INTERVAL;
            self.sites.retain(|_, tables| {
                for table in [&mut tables.kept, &mut tables.droppable] {
                    table.retain(|_, all| all.iter().any(|series| is_live(series, now)));
                    table.shrink_to(2 * table.len());
                }
                tables.len() > 0
            });
        }
    }

    pub fn drain(&mut self) -> impl Iterator<Item = Entry> {
        self.sites.drain().flat_map(|(site, tables)| {
            let tables = [(true, tables.kept), (false, tables.droppable)];
            tables.into_iter().flat_map(move |(is_kept, table)| {
                let entry = move |(mailbox, all)| Entry::Mailbox(site, mailbox, is_kept, all);
                table.into_iter().map(entry)
            })
        })
    }

    /// If the mailbox has passed here too, all of the passes count.
    pub fn restore(&mut self, site: SiteId, mailbox: Digest, is_kept: bool, earlier: &[Series]) {
        let tables = self.sites.entry(site).or_default();
        let (own, was_kept) = tables.remove(mailbox);
        let all = [earlier, &own].concat();
        tables.insert(mailbox, &all, is_kept || was_kept, self.max_per_site);
    }

    pub fn len(&self) -> usize {
        self.sites.values().map(Tables::len).sum()
    }
}

impl Tables {
    /// The mailbox's series, and whether it was among the kept.
    fn remove(&mut self, mailbox: Digest) -> (Vec<Series>, bool) {
        match self.kept.remove(&mailbox) {
            Some(all) => (all.into(), true),
            None => (
                self.droppable.remove(&mailbox).unwrap_or_default().into(),
                false,
            ),
        }
    }

    fn insert(&mut self, mailbox: Digest, all: &[Series], keep: bool, max: usize) {
        if self.len() >= max {
            self.forget_least_recent();
        }
        let table = match keep && self.kept.len() < max / 2 {
            true => &mut self.kept,
            false => &mut self.droppable,
        };
        // Copied at its exact size, since shrinking in place would fragment the heap.
        table.insert(mailbox, all.into());
    }

    /// Drops a quarter at once, so that the scan is rarely needed.
    fn forget_least_recent(&mut self) {
        let latest = |all: &[Series]| all.iter().map(|series| series.last).max();
        let entries = self.droppable.drain();
        let mut entries = Vec::from_iter(entries.map(|entry| (latest(&entry.1), entry)));
        let last = entries.len() / 4;
        entries.select_nth_unstable_by_key(last, |&(latest, _)| latest);
        self.droppable
            .extend(entries.drain(last + 1..).map(|(_, entry)| entry));
    }

    fn len(&self) -> usize {
        self.kept.len() + self.droppable.len()
    }
}

fn is_live(series: &Series, now: Millis) -> bool {
    now < series.last + MailboxPass::WINDOW
}
