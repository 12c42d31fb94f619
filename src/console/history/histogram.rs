//! Times to solve, kept precisely enough for percentiles and few enough to store.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::merge::{Merge, merge_fields};
use crate::clock::Millis;

/// Times are rounded to a tenth of a second, and from 10 s on to two significant digits.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Histogram {
    counts: BTreeMap<Millis, u64>,
}

merge_fields!(Histogram: counts);

impl Histogram {
    pub fn add(&mut self, time: Millis) {
        let unit = 10_u64.pow(time.max(1000).ilog10() - 1);
        let rounded = time.saturating_add(unit / 2) / unit * unit;
        self.counts.entry(rounded).or_default().merge_from(&1);
    }

    pub fn count(&self) -> u64 {
        self.counts.values().sum()
    }

    /// By nearest rank: the least time that `percent` percent of the times did not exceed.
    pub fn percentile(&self, percent: u64) -> Option<Millis> {
        let (rank, mut seen) = ((self.count() * percent).div_ceil(100), 0);
        self.counts.iter().find_map(|(&time, count)| {
            seen += count;
            (seen >= rank).then_some(time)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn of(times: impl IntoIterator<Item = Millis>) -> Histogram {
        let mut histogram = Histogram::default();
        times.into_iter().for_each(|time| histogram.add(time));
        histogram
    }

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let percentiles = |histogram: Histogram| [50, 90].map(|at| histogram.percentile(at));
        assert_eq!(percentiles(of([])), [None, None]);
        assert_eq!(percentiles(of([7_249])), [Some(7_200); 2]);
        let one_to_ten = of((1..=10).map(|seconds| seconds * 1000));
        assert_eq!(percentiles(one_to_ten), [Some(5_000), Some(9_000)]);
        let with_outlier = of([49, 12_500, 284_000]);
        assert_eq!(percentiles(with_outlier), [Some(13_000), Some(280_000)]);
    }

    #[test]
    fn a_day_of_different_times_needs_few_entries() {
        let histogram = of((0..86_400_000).step_by(997));
        assert!(histogram.counts.len() < 450, "{}", histogram.counts.len());
    }
}
