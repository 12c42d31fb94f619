//! The heavy hitters among keys that clients choose, in bounded memory.
//!
//! This is lossy counting. A key that enters late may have been dropped before, so it carries an upper
//! bound on what it has missed. A trim keeps the keys that are heaviest with that bound, so a steady
//! key is never lost to many light ones. A trim also keeps the keys that are heaviest without the bound,
//! so an early burst is not lost either.

use std::borrow::Borrow;
use std::cmp::Reverse;
use std::collections::HashMap;
use std::hash::Hash;

use serde::{Deserialize, Serialize};

use super::counts::Counts;
use super::merge::Merge;

/// A table is full at this many times `KEPT` keys, and then drops the lightest. To stand out from keys
/// that come once, a key must come twice between two drops, so more room finds lighter keys.
const ROOM: usize = 100;

/// Counts are exact for up to twice `KEPT` keys, which is as many as a trim leaves.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Top<K: Eq + Hash, const KEPT: usize> {
    entries: HashMap<K, Entry>,
    /// No key that is missing here has a greater weight.
    floor: u64,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
struct Entry {
    counts: Counts,
    /// The most weight that `counts` may lack.
    missed: u64,
}

impl Entry {
    fn upper_bound(&self) -> u64 {
        self.counts.weight().saturating_add(self.missed)
    }
}

pub struct Row<'a, K> {
    pub key: &'a K,
    pub counts: Counts,
    /// If not, the counts are lower bounds.
    pub is_exact: bool,
}

impl<K: Eq + Hash, const KEPT: usize> Default for Top<K, KEPT> {
    fn default() -> Self {
        Self {
            entries: HashMap::new(),
            floor: 0,
        }
    }
}

impl<K: Ord + Hash + Clone, const KEPT: usize> Top<K, KEPT> {
    pub fn add<Q>(&mut self, key: &Q, counts: &Counts)
    where
        K: Borrow<Q>,
        Q: Eq + Hash + ToOwned<Owned = K> + ?Sized,
    {
        if let Some(entry) = self.entries.get_mut(key) {
            return entry.counts.merge_from(counts);
        }
        let (counts, missed) = (*counts, self.floor);
        self.entries
            .insert(key.to_owned(), Entry { counts, missed });
        if self.entries.len() >= ROOM * KEPT {
            self.drop_lightest();
        }
    }

    /// Drops the lightest and frees their memory, since a table may wait for hours while the store is down.
    pub fn trim(&mut self) {
        self.drop_lightest();
        self.entries.shrink_to_fit();
    }

    fn drop_lightest(&mut self) {
        if self.entries.len() <= 2 * KEPT {
            return;
        }
        let mut entries = Vec::from_iter(self.entries.drain());
        entries.select_nth_unstable_by_key(KEPT, |(_, entry)| Reverse(entry.upper_bound()));
        entries[KEPT..]
            .select_nth_unstable_by_key(KEPT, |(_, entry)| Reverse(entry.counts.weight()));
        let dropped = entries.drain(2 * KEPT..);
        self.floor = dropped.fold(self.floor, |floor, (_, entry)| {
            floor.max(entry.upper_bound())
        });
        self.entries.extend(entries);
    }

    /// The rows that asked most come first.
    pub fn rows(&self) -> Vec<Row<'_, K>> {
        let mut rows = Vec::from_iter(self.entries.iter().map(|(key, entry)| Row {
            key,
            counts: entry.counts,
            is_exact: entry.missed == 0,
        }));
        rows.sort_unstable_by_key(|row| (Reverse(row.counts.asked()), row.key));
        rows
    }

    /// Zeros for a key that is not among the heavy ones.
    pub fn get(&self, key: &K) -> Counts {
        let entry = self.entries.get(key);
        entry.map(|entry| entry.counts).unwrap_or_default()
    }

    /// Adds a table of any size.
    pub fn add_table<const OTHER: usize>(&mut self, other: &Top<K, OTHER>) {
        if other.floor > 0 {
            for (key, entry) in &mut self.entries {
                if !other.entries.contains_key(key) {
                    entry.missed.merge_from(&other.floor);
                }
            }
        }
        let absent = Entry {
            counts: Counts::default(),
            missed: self.floor,
        };
        for (key, theirs) in &other.entries {
            let entry = self.entries.entry(key.clone()).or_insert(absent);
            entry.counts.merge_from(&theirs.counts);
            entry.missed.merge_from(&theirs.missed);
        }
        self.floor.merge_from(&other.floor);
        if self.entries.len() >= ROOM * KEPT {
            self.drop_lightest();
        }
    }
}

impl<K: Ord + Hash + Clone, const KEPT: usize> Merge for Top<K, KEPT> {
    fn merge_from(&mut self, other: &Self) {
        self.add_table(other);
    }
}

#[cfg(test)]
mod tests {
    use rand::rngs::StdRng;
    use rand::{RngExt, SeedableRng};

    use super::*;

    type Table = Top<u32, 5>;

    fn challenges(challenges: u64) -> Counts {
        Counts {
            challenges,
            ..Counts::default()
        }
    }

    fn first(top: &Table) -> (u32, u64, bool) {
        let row = &top.rows()[0];
        (*row.key, row.counts.challenges, row.is_exact)
    }

    #[test]
    fn an_early_burst_outlasts_any_number_of_single_requests() {
        let mut top = Table::default();
        top.add(&0, &challenges(40));
        for key in 1..50_000 {
            top.add(&key, &challenges(1));
            assert!(top.entries.len() < 500);
        }
        assert!(top.floor > 40, "its upper bound alone would not keep it");
        assert_eq!(first(&top), (0, 40, true));
    }

    #[test]
    fn a_trim_frees_the_room() {
        // At 500 keys, the table has just dropped the lightest by itself.
        for keys in [499, 500] {
            let mut top = Table::default();
            (0..keys).for_each(|key| top.add(&key, &challenges(1)));
            top.trim();
            assert!(top.entries.capacity() <= 20);
        }
    }

    #[test]
    fn a_steady_key_that_starts_late_overtakes_many_small_bursts() {
        let mut top = Table::default();
        for key in 1..20_000 {
            top.add(&key, &challenges(4));
            if key >= 5_000 && key % 10 == 0 {
                top.add(&0, &challenges(1));
            }
        }
        let (key, counted, is_exact) = first(&top);
        assert_eq!((key, is_exact), (0, false));
        assert!((1_490..=1_500).contains(&counted), "{counted}");
    }

    #[test]
    fn one_request_in_2_500_stands_out_among_single_requests() {
        let mut top = Top::<u32, 100>::default();
        for key in 1..=100_000 {
            top.add(&key, &challenges(1));
            if key % 2_500 == 0 {
                top.add(&0, &challenges(1));
            }
        }
        let row = &top.rows()[0];
        assert_eq!((*row.key, row.counts.challenges), (0, 40));
    }

    #[test]
    fn a_key_that_a_batch_dropped_is_a_lower_bound_after_the_merge() {
        let (mut all, mut batch) = (Table::default(), Table::default());
        all.add(&0, &challenges(40));
        batch.add(&0, &challenges(1));
        (1..=10).for_each(|key| batch.add(&key, &challenges(2)));
        batch.trim();
        all.merge_from(&batch);
        assert_eq!(first(&all), (0, 40, false));
        assert_eq!(all.entries[&0].upper_bound(), 41);
    }

    #[test]
    fn the_bounds_hold_through_merges_and_trims() {
        let rng = &mut StdRng::seed_from_u64(1);
        for keys in [10, 30, 300, 3_000] {
            let (mut all, mut truth) = (Table::default(), HashMap::<u32, u64>::new());
            let mut has_lossy_batch = false;
            for _ in 0..30 {
                let mut batch = Table::default();
                for _ in 0..rng.random_range(0..20 * ROOM) {
                    let most = rng.random_range(0..keys);
                    let key = rng.random_range(0..=most);
                    batch.add(&key, &challenges(1));
                    *truth.entry(key).or_default() += 1;
                }
                has_lossy_batch |= batch.floor > 0;
                all.merge_from(&batch);
                all.trim();
                assert!(all.entries.len() <= 10);
            }
            assert_eq!(has_lossy_batch, keys == 3_000);
            assert_eq!(all.floor == 0, keys == 10);
            assert!(all.floor <= truth.values().sum::<u64>() / 5);
            for (key, count) in truth {
                let range = match all.entries.get(&key) {
                    Some(entry) => entry.counts.challenges..=entry.upper_bound(),
                    None => 0..=all.floor,
                };
                assert!(range.contains(&count), "{count} is not in {range:?}");
            }
        }
    }
}
