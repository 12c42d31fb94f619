//! Challenge tokens.
//!
//! A token is a UUID with 90 random bits. Its last four bytes say which process made it and when,
//! only so that the log can point out replicas that do not share a store.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use uuid::Uuid;

use crate::clock::{Millis, OncePerHour, SECOND};
use crate::digest::Digest;
use crate::policy::site::Site;

/// One foreign token may be garbage. This many mean that another replica is running.
const FOREIGN_TOKENS_TO_WARN: u32 = 5;
const RECENT_SECONDS: Millis = 600;

/// The gate's form for visitors without JavaScript, on one host. Its challenges have no work.
#[derive(Clone, Copy)]
pub struct PlainForm<'a> {
    pub site: &'a Site,
    pub hostname: &'a str,
}

#[derive(Clone, Copy)]
pub struct Token(pub Uuid);

impl Token {
    pub fn parse(text: &str) -> Option<Self> {
        Uuid::try_parse(text).ok().map(Self)
    }

    pub fn key(self) -> Digest {
        Digest::of("token", &[self.0.as_bytes()])
    }

    /// A plain form's challenge is stored under a key of that form, so nothing else can answer it.
    pub fn key_for(self, form: Option<PlainForm>) -> Digest {
        let Some(PlainForm { site, hostname }) = form else {
            return self.key();
        };
        Digest::of(
            "form token",
            &[self.0.as_bytes(), &site.id.0, hostname.as_bytes()],
        )
    }

    /// Seals the asker's address in the challenge's record. The store has only the token's
    /// [key](Self::key), from which this cannot be worked out.
    pub fn pad(self) -> Digest {
        Digest::of("pad", &[self.0.as_bytes()])
    }

    /// The seed of the proof of work, which cannot be known before the token or used with another.
    pub fn seed(self) -> String {
        Digest::of("seed", &[self.0.as_bytes()]).to_string()
    }
}

pub struct TokenIssuer {
    process: [u8; 2],
    started: Millis,
    foreign_tokens: AtomicU32,
    warning: OncePerHour,
}

impl TokenIssuer {
    pub fn new(now: Millis) -> Self {
        Self {
            process: rand::random(),
            started: now,
            foreign_tokens: AtomicU32::new(0),
            warning: OncePerHour::default(),
        }
    }

    pub fn issue(&self, now: Millis) -> Token {
        let mut bytes: [u8; 16] = rand::random();
        bytes[12..14].copy_from_slice(&self.process);
        bytes[14..].copy_from_slice(&wrapped_seconds(now).to_be_bytes());
        Token(uuid::Builder::from_random_bytes(bytes).into_uuid())
    }

    /// Counts a token that the store did not know, if another process made it. Tokens from before
    /// this process started do not count, since a restart loses those.
    pub fn should_warn_of_replicas(&self, token: Token, now: Millis) -> bool {
        let [.., a, b, c, d] = *token.0.as_bytes();
        let age = Millis::from(wrapped_seconds(now).wrapping_sub(u16::from_be_bytes([c, d])));
        let uptime = (now / SECOND).saturating_sub(self.started / SECOND);
        let is_foreign = [a, b] != self.process && age < uptime.min(RECENT_SECONDS);
        let enough = is_foreign
            && self.foreign_tokens.fetch_add(1, Relaxed) % FOREIGN_TOKENS_TO_WARN
                == FOREIGN_TOKENS_TO_WARN - 1;
        enough && self.warning.is_due(now)
    }
}

fn wrapped_seconds(now: Millis) -> u16 {
    (now / SECOND) as u16
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_fresh_tokens_of_another_process_raise_suspicion() {
        let issuer = |process| TokenIssuer {
            process,
            ..TokenIssuer::new(100 * SECOND)
        };
        let (ours, other, now) = (issuer([1, 1]), issuer([2, 2]), 110 * SECOND);
        let warnings = |token| {
            (0..20)
                .filter(|_| ours.should_warn_of_replicas(token, now))
                .count()
        };
        assert_eq!(warnings(ours.issue(now)), 0);
        assert_eq!(
            warnings(other.issue(99 * SECOND)),
            0,
            "from before a restart"
        );
        assert_eq!(warnings(other.issue(105 * SECOND)), 1);
    }
}
