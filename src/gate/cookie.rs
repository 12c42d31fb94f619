//! The gate's one cookie. A host may have several gated sites, so the cookie holds a pass for each,
//! with dots between them.

use std::cmp::Reverse;

use axum::http::HeaderValue;
use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;

use crate::clock::{Millis, SECOND};
use crate::digest::Digest;
use crate::policy::{HashKey, Visitor};
use crate::site_id::SiteId;

const NAME: &str = "sudoku-captcha-gate";
/// The most passes that a cookie keeps.
const MAX_PASSES: usize = 16;

/// The site and the host that a pass is for.
#[derive(Clone, Copy)]
pub struct Audience<'a> {
    pub key: HashKey,
    pub site: SiteId,
    pub host: &'a str,
}

/// Only its budget in the store makes a pass valid. The budget's key is a hash of the pass and its
/// audience, so a pass that is altered, or shown elsewhere, finds none.
#[derive(Clone, Copy)]
pub struct GatePass {
    /// When the cookie may forget the pass.
    pub ends: Millis,
    /// The end of the "under attack" during which the pass was earned, or zero.
    attack_until: Millis,
    random: [u8; 16],
    /// The start of the budget's key, by which a site finds its pass without asking the store.
    tag: [u8; 4],
}

impl GatePass {
    /// With the key of its budget.
    pub fn new(audience: Audience, ends: Millis, attack_until: Millis) -> (Self, Digest) {
        let mut pass = Self {
            ends,
            attack_until,
            random: rand::random(),
            tag: [0; 4],
        };
        let key = pass.key(audience);
        pass.tag.copy_from_slice(&key.0[..4]);
        (pass, key)
    }

    /// The visitor's newest pass for this audience, and the key of its budget.
    pub fn find(visitor: &Visitor, audience: Audience) -> Option<(Self, Digest)> {
        let own = passes(visitor).filter_map(|pass| Some((pass, pass.key_if_for(audience)?)));
        own.max_by_key(|(pass, _)| pass.ends)
    }

    /// "Under attack" sets aside every pass that was not earned during it. The end of an attack
    /// identifies it, and is zero if there is none.
    pub fn holds_during(self, attack_until: Millis) -> bool {
        attack_until == 0 || attack_until == self.attack_until
    }

    /// The `Set-Cookie` that adds this pass to those that the visitor has for the host's other sites.
    pub fn set_cookie(
        self,
        visitor: &Visitor,
        audience: Audience,
        is_secure: bool,
        now: Millis,
    ) -> HeaderValue {
        let is_kept = |pass: &Self| now < pass.ends && pass.key_if_for(audience).is_none();
        let mut all = Vec::from_iter(passes(visitor).filter(is_kept));
        all.sort_by_key(|pass| Reverse(pass.ends));
        let ends = all
            .first()
            .map_or(self.ends, |other| other.ends.max(self.ends));
        let all = [self].into_iter().chain(all).take(MAX_PASSES);
        let value = Vec::from_iter(all.map(Self::text)).join(".");
        // A single sign-on's callback is a cross-site POST, which carries no Lax cookie. Browsers take
        // `None` only with `Secure`, so on plain HTTP their own default is the most that can be had.
        let cross_site = if is_secure {
            "; Secure; SameSite=None"
        } else {
            ""
        };
        let seconds = (ends - now).div_ceil(SECOND);
        let line = format!("{NAME}={value}; Path=/; Max-Age={seconds}; HttpOnly{cross_site}");
        line.try_into().expect("the line is printable ASCII")
    }

    fn key(self, Audience { key, site, host }: Audience) -> Digest {
        let times = [self.ends, self.attack_until].map(Millis::to_be_bytes);
        key.digest(
            "gate pass",
            &[&site.0, host.as_bytes(), times.as_flattened(), &self.random],
        )
    }

    fn key_if_for(self, audience: Audience) -> Option<Digest> {
        Some(self.key(audience)).filter(|key| key.0.starts_with(&self.tag))
    }

    fn text(self) -> String {
        let times = [self.ends, self.attack_until].map(Millis::to_be_bytes);
        URL_SAFE_NO_PAD.encode([&self.random, times.as_flattened(), &self.tag].concat())
    }

    fn parse(text: &[u8]) -> Option<Self> {
        let mut bytes = [0; 36];
        let length = URL_SAFE_NO_PAD.decode_slice(text, &mut bytes).ok()?;
        let (&random, rest) = bytes[..length].split_first_chunk()?;
        let (&ends, rest) = rest.split_first_chunk()?;
        let (&attack_until, tag) = rest.split_first_chunk()?;
        Some(Self {
            ends: Millis::from_be_bytes(ends),
            attack_until: Millis::from_be_bytes(attack_until),
            random,
            tag: tag.try_into().ok()?,
        })
    }
}

/// Reads bytes, because the application's own cookies in the same line need not be text. A sibling
/// domain can set a cookie of our name too, so all of them are read.
fn passes(visitor: &Visitor) -> impl Iterator<Item = GatePass> {
    let lines = visitor.headers.lines("cookie").into_iter();
    lines
        .flat_map(|line| line.split(|&byte| byte == b';'))
        .filter_map(|cookie| {
            cookie
                .trim_ascii()
                .strip_prefix(NAME.as_bytes())?
                .strip_prefix(b"=")
        })
        .flat_map(|value| value.split(|&byte| byte == b'.'))
        .filter_map(GatePass::parse)
        .take(2 * MAX_PASSES)
}
