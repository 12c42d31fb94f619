//! The last hour, day and week. Each is a fixed number of periods, of which the latest is still filling.

use std::ops::RangeInclusive;

use serde::{Deserialize, Serialize};

use crate::clock::{HOUR, MINUTE, Millis};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Window {
    #[default]
    #[serde(rename = "1h")]
    Hour,
    #[serde(rename = "24h")]
    Day,
    #[serde(rename = "7d")]
    Week,
}

impl Window {
    pub const ALL: [Self; 3] = [Self::Hour, Self::Day, Self::Week];

    /// The length of a period.
    pub fn step(self) -> Millis {
        match self {
            Self::Hour => MINUTE,
            Self::Day => HOUR,
            Self::Week => 6 * HOUR,
        }
    }

    fn length(self) -> u64 {
        match self {
            Self::Hour => 60,
            Self::Day => 24,
            Self::Week => 28,
        }
    }

    /// Periods are numbered from the Unix epoch.
    pub fn period(self, time: Millis) -> u64 {
        time / self.step()
    }

    pub fn periods(self, now: Millis) -> RangeInclusive<u64> {
        (self.period(now) + 1).saturating_sub(self.length())..=self.period(now)
    }

    /// When a period leaves the window.
    pub fn expiry(self, period: u64) -> Millis {
        (period + self.length()) * self.step()
    }
}
