//! What has happened on one site, or on all, and is not yet in the history.

use std::collections::BTreeMap;

use super::events::{Event, Events};
use super::merge::{Earliest, Merge, merge_fields};
use super::status::Status;
use super::tally::Tally;
use super::window::Window;
use crate::clock::Millis;
use crate::site_id::SiteId;

/// While the history cannot be written, a batch keeps only this many of the latest periods.
const MAX_MINUTES: usize = 120;
const MAX_HOURS: usize = 3;

#[derive(Default)]
pub struct Batch {
    pub began: Earliest,
    pub minutes: BTreeMap<u64, Tally>,
    /// By the hour.
    pub events: BTreeMap<u64, Events>,
    pub status: Status,
}

merge_fields!(Batch: began, minutes, events, status);

impl Batch {
    pub fn tally_at(&mut self, time: Millis) -> &mut Tally {
        keep_last(&mut self.minutes, MAX_MINUTES);
        self.minutes.entry(Window::Hour.period(time)).or_default()
    }

    pub fn add_event(&mut self, event: Event) {
        keep_last(&mut self.events, MAX_HOURS);
        let hour = Window::Day.period(event.time);
        self.events.entry(hour).or_default().add(event);
    }

    /// Adds a site's batch to this one of all sites.
    pub fn merge_site(&mut self, site: SiteId, batch: &Self) {
        self.began.merge_from(&batch.began);
        for (minute, tally) in &batch.minutes {
            let all = self.minutes.entry(*minute).or_default();
            all.merge_from(tally);
            all.figures.sites.add(&site, &tally.figures.total);
        }
        self.events.merge_from(&batch.events);
    }

    pub fn trim(&mut self) {
        keep_last(&mut self.minutes, MAX_MINUTES);
        keep_last(&mut self.events, MAX_HOURS);
        self.minutes.values_mut().for_each(Tally::trim);
        self.events.values_mut().for_each(Events::trim);
    }
}

fn keep_last<V>(periods: &mut BTreeMap<u64, V>, max: usize) {
    while periods.len() > max {
        periods.pop_first();
    }
}
