//! Step three: a site's back end redeems an id.

use uuid::Uuid;

use super::Service;
use super::id::VerificationId;
use super::record::{self, Pass};
use crate::config::Config;
use crate::site::{Secret, SiteId};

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

impl Service {
    /// The key of the secret's site, or "" if there is none, and the verdict.
    pub(super) async fn verify_id<'a>(
        &self,
        config: &'a Config,
        input: &VerifyInput<'_>,
    ) -> (&'a str, Result<Pass, VerifyFailure>) {
        let site = match (input.secret, input.response) {
            ("", "") => Err(VerifyFailure::MissingBoth),
            ("", _) => Err(VerifyFailure::MissingSecret),
            (secret, _) => config
                .sites
                .by_secret(&Secret::new(secret))
                .ok_or(VerifyFailure::InvalidSecret),
        };
        match site {
            Err(failure) => ("", Err(failure)),
            Ok(site) if !input.sitekey.is_empty() && input.sitekey != site.key => {
                (&site.key, Err(VerifyFailure::SitekeyMismatch))
            }
            Ok(site) => (
                &site.key,
                self.redeem(site.id, input.response, input.idempotency_key)
                    .await,
            ),
        }
    }

    pub(super) async fn redeem(
        &self,
        site: SiteId,
        id: &str,
        retry: Option<Uuid>,
    ) -> Result<Pass, VerifyFailure> {
        if id.is_empty() {
            return Err(VerifyFailure::MissingResponse);
        }
        let id = VerificationId::parse(id, site).ok_or(VerifyFailure::InvalidResponse)?;
        let taken = self.store.take_id(id.key(), retry, self.clock.now()).await;
        let pass = taken.and_then(record::decode_found);
        pass.inspect_err(|error| self.telemetry.store_failed(error))
            .map_err(|_| VerifyFailure::StoreFailed)?
            .ok_or(VerifyFailure::Spent)
    }
}
