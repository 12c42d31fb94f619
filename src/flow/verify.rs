//! Step three: a site's back end redeems an id. Until then, the widget may ask whether it is still good.

use std::sync::Arc;

use uuid::Uuid;

use super::id::VerificationId;
use super::record::{self, PageContext, Pass};
use crate::clock::{Clock, Millis};
use crate::config::Config;
use crate::policy::site::test_keys::{self, TestOutcome};
use crate::policy::site::{Hostname, Secret, Site};
use crate::policy::{PassMethod, Refusal};
use crate::store::{SpentId, Store, StoreError};
use crate::telemetry::{Event, Refused, Subject, Telemetry};

/// What a back end sent. An empty field is a missing one.
#[derive(Default)]
pub struct VerifyInput<'a> {
    pub secret: &'a str,
    pub response: &'a str,
    pub sitekey: &'a str,
    pub expected_action: &'a str,
    pub expected_hostname: &'a str,
    pub idempotency_key: Option<Uuid>,
}

/// An id that was accepted.
pub struct Redeemed {
    /// The site key that the back end expects.
    pub sitekey: String,
    pub pass: Pass,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum VerifyFailure {
    BadRequest,
    MissingBoth,
    MissingSecret,
    InvalidSecret,
    MissingResponse,
    InvalidResponse,
    SitekeyMismatch,
    ActionMismatch,
    HostnameMismatch,
    Spent,
    /// With the cause, for the log.
    StoreFailed(String),
}

impl VerifyFailure {
    /// The reply's error codes, which are the vendors' wherever they have one.
    pub fn codes(&self) -> &'static [&'static str] {
        match self {
            Self::BadRequest => &["bad-request"],
            Self::MissingBoth => &["missing-input-secret", "missing-input-response"],
            Self::MissingSecret => &["missing-input-secret"],
            Self::InvalidSecret => &["invalid-input-secret"],
            Self::MissingResponse => &["missing-input-response"],
            Self::InvalidResponse => &["invalid-input-response"],
            Self::SitekeyMismatch => &["sitekey-secret-mismatch"],
            Self::ActionMismatch => &["action-mismatch"],
            Self::HostnameMismatch => &["hostname-mismatch"],
            Self::Spent => &["timeout-or-duplicate"],
            Self::StoreFailed(_) => &["internal-error"],
        }
    }
}

impl From<StoreError> for VerifyFailure {
    fn from(error: StoreError) -> Self {
        Self::StoreFailed(error.0)
    }
}

/// A pass, and the `age` of [`Event::Verified`].
type Verdict = Result<(Pass, Option<Millis>), VerifyFailure>;

pub struct Verifier {
    pub(super) store: Arc<dyn Store>,
    pub(super) telemetry: Arc<Telemetry>,
    pub(super) clock: Clock,
}

impl Verifier {
    pub async fn verify(
        &self,
        config: &Config,
        input: &VerifyInput<'_>,
    ) -> Result<Redeemed, VerifyFailure> {
        let secret = Secret::new(input.secret);
        let mut subject = Subject::default();
        let (verdict, sitekey) =
            if let Some((site, outcome)) = config.sites.test_secret(input.secret) {
                subject.site = Some(site);
                // All test keys share one site, so the back end's key is the one that it sent, or else
                // the one that is published with the secret.
                let sitekey = match input.sitekey {
                    "" => test_keys::sitekey_for(input.secret),
                    sent => sent,
                };
                (
                    self.redeem_for_test(site, outcome, input.response).await,
                    sitekey,
                )
            } else if let Some(site) = config.sites.by_secret(&secret) {
                (subject.site, subject.secret) = (Some(site), Some(&secret));
                (self.redeem(site, input).await, &site.key[..])
            } else {
                // The id tells the console whose back end has the wrong secret.
                let named = VerificationId::parse_alone(input.response);
                let site = named.and_then(|id| config.sites.by_id(id.site));
                subject.claimed_site = site.map(|site| site.id);
                let failure = match (input.secret, input.response) {
                    ("", "") => VerifyFailure::MissingBoth,
                    ("", _) => VerifyFailure::MissingSecret,
                    _ => VerifyFailure::InvalidSecret,
                };
                (Err(failure), "")
            };
        Ok(Redeemed {
            pass: self.report(subject, verdict)?,
            sitekey: sitekey.into(),
        })
    }

    /// For a caller in this process, who needs no secret to be trusted.
    pub async fn verify_for_sitekey(
        &self,
        config: &Config,
        sitekey: &str,
        id: &str,
    ) -> Result<Pass, VerifyFailure> {
        let mut subject = Subject::default();
        let verdict = if let Some((site, outcome)) = config.sites.test_sitekey(sitekey) {
            subject.site = Some(site);
            self.redeem_for_test(site, outcome, id).await
        } else if let Some(site) = config.sites.by_key(sitekey) {
            subject.site = Some(site);
            self.spend(site, id, None).await
        } else {
            Err(VerifyFailure::SitekeyMismatch)
        };
        self.report(subject, verdict)
    }

    /// Whether [`verify`](Self::verify) would still accept this id. This writes nothing and counts
    /// against no limit, so a widget may ask as often as it needs to.
    pub async fn is_live(&self, config: &Config, id: &str) -> Result<bool, Refused> {
        let id = VerificationId::parse_alone(id.trim());
        let subject = Subject {
            site: id.as_ref().and_then(|id| config.sites.by_id(id.site)),
            ..Subject::default()
        };
        let peek = async {
            let Some((site, id)) = subject.site.zip(id) else {
                return Ok(false);
            };
            let found = self.store.peek_id(id.key(), self.clock.now()).await?;
            // The record is decoded, because `verify` accepts none that it cannot read.
            let pass = found
                .map(|data| record::decode::<Pass>(&data))
                .transpose()?;
            // The passing test secret accepts an id however old it is, and however often it was sent.
            Ok::<_, Refusal>(pass.is_some() || site.is_test())
        };
        let is_live = peek
            .await
            .map_err(|refusal| self.telemetry.refuse(&subject, "status", refusal))?;
        self.telemetry
            .report(&subject, Event::StatusChecked { is_live });
        Ok(is_live)
    }

    async fn redeem(&self, site: &Site, input: &VerifyInput<'_>) -> Verdict {
        if !input.sitekey.is_empty() && input.sitekey != site.key {
            return Err(VerifyFailure::SitekeyMismatch);
        }
        let (pass, age) = self
            .spend(site, input.response, input.idempotency_key)
            .await?;
        let PageContext {
            action, hostname, ..
        } = &pass.context;
        let has_hostname =
            |expected| Hostname::parse(expected).is_ok_and(|name| name.matches(hostname));
        if !input.expected_action.is_empty() && input.expected_action != action {
            Err(VerifyFailure::ActionMismatch)
        } else if !input.expected_hostname.is_empty() && !has_hostname(input.expected_hostname) {
            Err(VerifyFailure::HostnameMismatch)
        } else {
            Ok((pass, age))
        }
    }

    async fn redeem_for_test(&self, site: &Site, outcome: TestOutcome, id: &str) -> Verdict {
        match outcome {
            _ if id.is_empty() => Err(VerifyFailure::MissingResponse),
            TestOutcome::Fail => Err(VerifyFailure::InvalidResponse),
            TestOutcome::AlreadySpent => Err(VerifyFailure::Spent),
            // Any text passes. An id from a test challenge also reports its hostname and action, and
            // can be reused.
            TestOutcome::Pass => match self.spend(site, id, Some(Uuid::nil())).await {
                Err(VerifyFailure::InvalidResponse | VerifyFailure::Spent) => {
                    Ok((self.made_up_pass(), None))
                }
                verdict => verdict,
            },
        }
    }

    fn made_up_pass(&self) -> Pass {
        Pass {
            solved: self.clock.now(),
            method: PassMethod::Puzzle,
            context: PageContext {
                hostname: "localhost".into(),
                ..PageContext::default()
            },
            rules: Vec::new(),
            first_method: None,
        }
    }

    async fn spend(&self, site: &Site, id: &str, idempotency_key: Option<Uuid>) -> Verdict {
        if id.is_empty() {
            return Err(VerifyFailure::MissingResponse);
        }
        let id = VerificationId::parse(id, site.id).ok_or(VerifyFailure::InvalidResponse)?;
        let spent = self
            .store
            .take_id(id.key(), idempotency_key, self.clock.now())
            .await?;
        let SpentId { taken, is_repeat } = spent.ok_or(VerifyFailure::Spent)?;
        let pass: Pass = record::decode(&taken.data)?;
        let age = (!is_repeat).then(|| taken.writers_now.saturating_sub(pass.solved));
        Ok((pass, age))
    }

    fn report(&self, mut subject: Subject, verdict: Verdict) -> Result<Pass, VerifyFailure> {
        match &verdict {
            Ok((pass, age)) => {
                subject.method = Some(pass.method);
                subject.action = Some(pass.context.action.clone());
                self.telemetry
                    .report(&subject, Event::Verified { age: *age });
            }
            Err(failure) => {
                if let VerifyFailure::StoreFailed(error) = failure {
                    self.telemetry.store_failed(error);
                }
                self.telemetry
                    .reject(&subject, "verify", failure.codes()[0]);
            }
        }
        verdict.map(|(pass, _)| pass)
    }
}
