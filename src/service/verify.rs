//! Step three: a site's back end redeems an id.

use uuid::Uuid;

use super::Service;
use super::id::{UncheckedId, VerificationId};
use super::record::{self, Pass};
use super::report::Trace;
use crate::clock::Millis;
use crate::config::Config;
use crate::policy::site::Secret;
use crate::site_id::SiteId;
use crate::store::SpentId;

/// What a back end sent. An empty field is a missing one.
pub struct VerifyInput<'a> {
    pub secret: &'a str,
    pub response: &'a str,
    pub sitekey: &'a str,
    pub idempotency_key: Option<Uuid>,
}

/// An id that was accepted.
pub struct Redeemed {
    /// The site key that the back end expects.
    pub sitekey: String,
    pub pass: Pass,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum VerifyFailure {
    BadRequest,
    MissingBoth,
    MissingSecret,
    InvalidSecret,
    MissingResponse,
    InvalidResponse,
    SitekeyMismatch,
    Spent,
    StoreFailed,
}

impl VerifyFailure {
    /// The vendors' error codes.
    pub fn codes(self) -> &'static [&'static str] {
        match self {
            Self::BadRequest => &["bad-request"],
            Self::MissingBoth => &["missing-input-secret", "missing-input-response"],
            Self::MissingSecret => &["missing-input-secret"],
            Self::InvalidSecret => &["invalid-input-secret"],
            Self::MissingResponse => &["missing-input-response"],
            Self::InvalidResponse => &["invalid-input-response"],
            Self::SitekeyMismatch => &["sitekey-secret-mismatch"],
            Self::Spent => &["timeout-or-duplicate"],
            Self::StoreFailed => &["internal-error"],
        }
    }
}

pub(super) struct Spent {
    pub pass: Pass,
    /// The time since the pass. `None` if this call redeemed none: it repeats an earlier call, or a
    /// test secret made the pass up.
    pub age: Option<Millis>,
}

impl Service {
    pub(super) async fn verify_id<'a>(
        &self,
        config: &'a Config,
        input: &VerifyInput<'_>,
        trace: &mut Trace<'a>,
    ) -> Result<Spent, VerifyFailure> {
        let secret = Secret::new(input.secret);
        let Some(site) = config.sites.by_secret(&secret) else {
            // The id tells the console whose back end it is that has the wrong secret.
            let named = UncheckedId::parse(input.response).and_then(|id| id.check_named_site());
            let site = named.and_then(|(site, _)| config.sites.by_id(site));
            trace.site = site.map(|site| site.quota_id);
            return Err(match (input.secret, input.response) {
                ("", "") => VerifyFailure::MissingBoth,
                ("", _) => VerifyFailure::MissingSecret,
                _ => VerifyFailure::InvalidSecret,
            });
        };
        trace.set_site(site, "");
        if let Some(console) = &self.console {
            console.note_secret(site.quota_id, &secret);
        }
        if !input.sitekey.is_empty() && input.sitekey != site.key {
            return Err(VerifyFailure::SitekeyMismatch);
        }
        self.redeem(site.id, input.response, input.idempotency_key)
            .await
    }

    pub(super) async fn redeem(
        &self,
        site: SiteId,
        id: &str,
        retry: Option<Uuid>,
    ) -> Result<Spent, VerifyFailure> {
        if id.is_empty() {
            return Err(VerifyFailure::MissingResponse);
        }
        let id = VerificationId::parse(id, site).ok_or(VerifyFailure::InvalidResponse)?;
        let decode = |SpentId { taken, is_repeat }| {
            record::decode(&taken.data).map(|pass: Pass| Spent {
                age: (!is_repeat).then(|| taken.writers_now.saturating_sub(pass.solved)),
                pass,
            })
        };
        let taken = self.store.take_id(id.key(), retry, self.clock.now()).await;
        let spent = taken.and_then(|taken| taken.map(decode).transpose());
        spent
            .inspect_err(|error| self.telemetry.store_failed(error))
            .map_err(|_| VerifyFailure::StoreFailed)?
            .ok_or(VerifyFailure::Spent)
    }
}
