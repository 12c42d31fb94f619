//! Proof of work: how much to ask for, and whether it was done.

use std::num::NonZeroU32;

use ring::pbkdf2::{self, PBKDF2_HMAC_SHA256};
use serde::{Deserialize, Serialize};

const ITERATIONS: NonZeroU32 = NonZeroU32::new(1000).unwrap();

/// Tries a second in Chromium on the reference machine of docs/widget.md.
const TRIES_PER_SECOND: f64 = 5300.0;

/// Work is split into parts to reduce its variance. Checking a part costs the server one try, so only
/// long work gets many parts.
const PARTS_PER_SECOND: f64 = 16.0;
const MIN_PARTS: f64 = 8.0;
const MAX_PARTS: f64 = 160.0;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Work {
    pub iterations: NonZeroU32,
    pub parts: u32,
    pub difficulty: u32,
}

impl Work {
    pub fn lasting(seconds: f64) -> Self {
        let parts = (seconds * PARTS_PER_SECOND)
            .clamp(MIN_PARTS, MAX_PARTS)
            .floor();
        let difficulty = (seconds * TRIES_PER_SECOND / parts).round().max(1.0);
        Self {
            iterations: ITERATIONS,
            parts: parts as u32,
            difficulty: difficulty as u32,
        }
    }

    /// The average time on the reference machine.
    pub fn seconds(self) -> f64 {
        f64::from(self.parts) * f64::from(self.difficulty) / TRIES_PER_SECOND
    }

    /// Stops at the first bad part, so a client cannot make the server work without working itself.
    pub fn is_done(self, seed: &str, numbers: &[u64]) -> bool {
        numbers.len() == self.parts as usize
            && (0..)
                .zip(numbers)
                .all(|(part, &number)| self.accepts(seed, part, number))
    }

    pub fn accepts(self, seed: &str, part: u32, number: u64) -> bool {
        let [a, b, c, d, ..] = derive(seed, &format!("{part}:{number}"), self.iterations);
        u64::from(u32::from_be_bytes([a, b, c, d])) * u64::from(self.difficulty) < 1 << 32
    }
}

fn derive(password: &str, salt: &str, iterations: NonZeroU32) -> [u8; 32] {
    let mut key = [0; 32];
    pbkdf2::derive(
        PBKDF2_HMAC_SHA256,
        iterations,
        salt.as_bytes(),
        password.as_bytes(),
        &mut key,
    );
    key
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn matches_the_vectors_of_rfc_7914() {
        for (password, salt, iterations, expected) in [
            (
                "passwd",
                "salt",
                1,
                "55ac046e56e3089fec1691c22544b605f94185216dde0465e68b9d57c20dacbc",
            ),
            (
                "Password",
                "NaCl",
                80_000,
                "4ddcd8f60b98be21830cee5ef22701f9641a4418d04c0414aeff08876b34ab56",
            ),
        ] {
            let key = derive(password, salt, NonZeroU32::new(iterations).unwrap());
            assert_eq!(key.map(|byte| format!("{byte:02x}")).concat(), expected);
        }
    }

    #[test]
    fn work_counts_only_whole_in_order_and_for_its_seed() {
        let work = Work {
            iterations: ITERATIONS,
            parts: 4,
            difficulty: 40,
        };
        let find = |part| {
            (0..)
                .find(|&number| work.accepts("seed", part, number))
                .unwrap()
        };
        let [a, b, c, d] = [0, 1, 2, 3].map(find);
        assert!(work.is_done("seed", &[a, b, c, d]));
        assert!(!work.is_done("other", &[a, b, c, d]));
        for bad in [&[][..], &[a, b, c], &[a, b, c, d, d], &[d, c, b, a]] {
            assert!(!work.is_done("seed", bad), "{bad:?}");
        }
    }

    #[test]
    fn work_lasts_as_long_as_asked() {
        for seconds in [0.1, 1.0, 7.3, 60.0] {
            assert!((Work::lasting(seconds).seconds() / seconds - 1.0).abs() < 0.01);
        }
    }
}
