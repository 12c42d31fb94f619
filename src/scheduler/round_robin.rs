//! A queue whose keys take turns.

use std::collections::{BTreeMap, HashMap};
use std::hash::Hash;
use std::ops::Range;

/// Each round has at most one item of each key. So the front is the item whose turn it is, and the
/// back is the newest item of the key that is furthest ahead.
pub struct RoundRobin<K, T> {
    /// By round, and within a round by arrival.
    items: BTreeMap<(u64, u64), (K, T)>,
    /// The rounds in which each key has an item. A key with none is removed.
    rounds: HashMap<K, Range<u64>>,
    /// The round of the last item served.
    round: u64,
    arrivals: u64,
}

impl<K, T> Default for RoundRobin<K, T> {
    fn default() -> Self {
        Self {
            items: BTreeMap::new(),
            rounds: HashMap::new(),
            round: 0,
            arrivals: 0,
        }
    }
}

impl<K: Copy + Eq + Hash, T> RoundRobin<K, T> {
    pub fn len(&self) -> usize {
        self.items.len()
    }

    pub fn push(&mut self, key: K, item: T) {
        // A new key joins the next round, or a stream of new keys would prolong this round for ever.
        let next = self.round + 1;
        let rounds = self.rounds.entry(key).or_insert(next..next);
        self.items.insert((rounds.end, self.arrivals), (key, item));
        rounds.end += 1;
        self.arrivals += 1;
    }

    pub fn pop_front(&mut self) -> Option<(K, T)> {
        let ((round, _), (key, item)) = self.items.pop_first()?;
        self.round = round;
        self.shrink(key, |rounds| rounds.start += 1);
        Some((key, item))
    }

    pub fn pop_back(&mut self) -> Option<(K, T)> {
        let (_, (key, item)) = self.items.pop_last()?;
        self.shrink(key, |rounds| rounds.end -= 1);
        Some((key, item))
    }

    fn shrink(&mut self, key: K, change: impl FnOnce(&mut Range<u64>)) {
        if let Some(rounds) = self.rounds.get_mut(&key) {
            change(rounds);
            if rounds.is_empty() {
                self.rounds.remove(&key);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn queue_of(keys: &str) -> RoundRobin<char, usize> {
        let mut queue = RoundRobin::default();
        for (index, key) in keys.chars().enumerate() {
            queue.push(key, index);
        }
        queue
    }

    #[test]
    fn keys_take_turns_and_leave_nothing_behind() {
        let mut queue = queue_of("aaabbc");
        let served = Vec::from_iter(std::iter::from_fn(|| Some(queue.pop_front()?.1)));
        assert_eq!(served, [0, 3, 5, 1, 4, 2]);
        assert!(queue.rounds.is_empty());
    }

    #[test]
    fn the_key_with_the_most_loses_its_newest() {
        let mut queue = queue_of("aaaabc");
        let dropped = Vec::from_iter(std::iter::from_fn(|| Some(queue.pop_back()?.1)));
        assert_eq!(dropped, [3, 2, 1, 5, 4, 0]);
        assert!(queue.rounds.is_empty());
    }

    #[test]
    fn a_stream_of_new_keys_starves_nobody() {
        let mut queue = queue_of("aaa");
        let served = "bcdefg".chars().map(|key| {
            queue.push(key, 0);
            queue.pop_front().unwrap().0
        });
        assert_eq!(served.filter(|&key| key == 'a').count(), 3);
    }
}
