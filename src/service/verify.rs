//! Step three: a site's back end redeems an id.

use uuid::Uuid;

use super::Service;
use super::id::VerificationId;
use super::record::{self, Context, Pass};
use crate::config::test_keys::{self, Outcome};
use crate::config::{Config, Secret};
use crate::digest::SiteId;
use crate::guard::Method;

/// What a back end sent. An empty field is a missing one.
pub struct Claim<'a> {
    pub secret: &'a str,
    pub response: &'a str,
    pub sitekey: &'a str,
    pub retry: Option<Uuid>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Rejection {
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

impl Rejection {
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
    pub async fn verify(&self, claim: Claim<'_>) -> Result<Pass, Rejection> {
        let config = self.config();
        let mut site = "";
        let verdict = self.weigh(&config, claim, &mut site).await;
        self.telemetry
            .verified(site, verdict.as_ref().err().copied());
        verdict
    }

    /// For a caller in this process, who needs no secret to be trusted.
    pub async fn verify_for_sitekey(&self, sitekey: &str, id: &str) -> Result<Pass, Rejection> {
        let config = self.config();
        let (site, verdict) = match (
            test_keys::of_sitekey(sitekey).filter(|_| config.test_keys),
            config.site_by_key(sitekey),
        ) {
            (Some(outcome), _) => (test_keys::SITEKEY, self.pretend(outcome, id).await),
            (None, Some(site)) => (sitekey, self.redeem(site.id, id, None).await),
            (None, None) => ("", Err(Rejection::SitekeyMismatch)),
        };
        self.telemetry
            .verified(site, verdict.as_ref().err().copied());
        verdict
    }

    async fn weigh<'a>(
        &self,
        config: &'a Config,
        claim: Claim<'_>,
        sitekey: &mut &'a str,
    ) -> Result<Pass, Rejection> {
        if claim.secret.is_empty() {
            return Err(if claim.response.is_empty() {
                Rejection::MissingBoth
            } else {
                Rejection::MissingSecret
            });
        }
        if config.test_keys
            && let Some(outcome) = test_keys::of_secret(claim.secret)
        {
            *sitekey = test_keys::SITEKEY;
            return self.pretend(outcome, claim.response).await;
        }
        let site = config
            .site_by_secret(&Secret::new(claim.secret))
            .ok_or(Rejection::InvalidSecret)?;
        *sitekey = &site.key;
        if !claim.sitekey.is_empty() && claim.sitekey != site.key {
            return Err(Rejection::SitekeyMismatch);
        }
        self.redeem(site.id, claim.response, claim.retry).await
    }

    async fn redeem(&self, site: SiteId, id: &str, retry: Option<Uuid>) -> Result<Pass, Rejection> {
        if id.is_empty() {
            return Err(Rejection::MissingResponse);
        }
        let id = VerificationId::parse(id, site).ok_or(Rejection::InvalidResponse)?;
        let taken = self.store.take_id(id.key(), retry, self.clock.now()).await;
        let pass = taken.and_then(record::decode_taken);
        pass.inspect_err(|error| self.telemetry.store_failed(error))
            .map_err(|_| Rejection::StoreFailed)?
            .ok_or(Rejection::Spent)
    }

    /// A test secret's verdict is fixed. An id from a test site key only adds its details.
    async fn pretend(&self, outcome: Outcome, id: &str) -> Result<Pass, Rejection> {
        match outcome {
            _ if id.is_empty() => Err(Rejection::MissingResponse),
            Outcome::Fail => Err(Rejection::InvalidResponse),
            Outcome::AlreadySpent => Err(Rejection::Spent),
            Outcome::Pass => match self
                .redeem(SiteId::of(test_keys::SITEKEY), id, Some(Uuid::nil()))
                .await
            {
                Err(Rejection::InvalidResponse | Rejection::Spent) => {
                    let context = Context {
                        hostname: "localhost".into(),
                        ..Context::default()
                    };
                    Ok(Pass {
                        solved: self.clock.now(),
                        method: Method::Puzzle,
                        context,
                    })
                }
                verdict => verdict,
            },
        }
    }
}
