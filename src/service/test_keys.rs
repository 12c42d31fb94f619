//! Test keys. Their site keys get a challenge with nothing to solve, and their secrets a fixed
//! verdict.

use uuid::Uuid;

use super::record::{Admitted, Challenge, Expected, PageContext, Pass};
use super::report::Trace;
use super::verify::Spent;
use super::{ChallengeInput, Issued, Refusal, Service, Task, VerifyFailure, VerifyInput};
use crate::config::Config;
use crate::policy::site::test_keys::{self, Outcome};
use crate::policy::site::{Site, origin_hostname};
use crate::policy::{Method, Route};

const KIND_LABEL: &str = "test";

/// A test site key or secret, in a config that has them on.
pub struct TestKey<'a> {
    pub site: &'a Site,
    outcome: Outcome,
}

impl<'a> TestKey<'a> {
    pub fn of_sitekey(config: &'a Config, sitekey: &str) -> Option<Self> {
        let site = config.sites.test.as_ref()?;
        test_keys::of_sitekey(sitekey).map(|outcome| Self { site, outcome })
    }

    pub fn of_secret(config: &'a Config, secret: &str) -> Option<Self> {
        let site = config.sites.test.as_ref()?;
        test_keys::of_secret(secret).map(|outcome| Self { site, outcome })
    }
}

/// Only a test challenge is answered with its token alone. Without test keys, such an answer can be
/// refused before it spends the token.
pub fn allow_empty_answers(config: &Config) -> bool {
    config.sites.test.is_some()
}

/// The passing secret accepts a test id however old it is, and however often it was sent.
pub fn ids_stay_live(config: &Config, site: &Site) -> bool {
    let test_site = config.sites.test.as_ref();
    test_site.is_some_and(|test| test.id == site.id)
}

/// For a test secret, the site key that its back end has. All test keys share one site, so that is
/// the key that it sent, or else the one that is published with the secret.
pub fn expected_sitekey<'a>(config: &Config, input: &VerifyInput<'a>) -> Option<&'a str> {
    TestKey::of_secret(config, input.secret)?;
    Some(match input.sitekey {
        "" => test_keys::sitekey_for(input.secret),
        sent => sent,
    })
}

impl Service {
    /// For any origin, and with no limits.
    pub(super) async fn issue_test_challenge<'a>(
        &self,
        config: &Config,
        key: TestKey<'a>,
        input: ChallengeInput,
        trace: &mut Trace<'a>,
    ) -> Result<Issued, Refusal> {
        trace.set_site(key.site, KIND_LABEL);
        trace.route = Some(Route::Puzzle);
        if input.method == Method::Silent && input.sitekey.trim() == test_keys::INTERACTIVE_SITEKEY
        {
            return Err(Refusal::PuzzleRequired);
        }
        let hostname = input.visitor.origin().as_deref().and_then(origin_hostname);
        let challenge = Challenge {
            site: key.site.id,
            issued: self.clock.now(),
            kind_label: KIND_LABEL.into(),
            expected: Expected::Fixed {
                passes: key.outcome != Outcome::Fail,
            },
            work: None,
            client: None,
            context: input.into_context(hostname.unwrap_or_default()),
            admitted: Admitted::default(),
        };
        self.store_challenge(config, key.site, challenge, Task::Test)
            .await
    }

    pub(super) async fn verify_test_id<'a>(
        &self,
        key: TestKey<'a>,
        id: &str,
        trace: &mut Trace<'a>,
    ) -> Result<Spent, VerifyFailure> {
        trace.set_site(key.site, "");
        match key.outcome {
            _ if id.is_empty() => Err(VerifyFailure::MissingResponse),
            Outcome::Fail => Err(VerifyFailure::InvalidResponse),
            Outcome::AlreadySpent => Err(VerifyFailure::Spent),
            // Any text passes. An id from a test challenge also reports its hostname and action, and
            // can be reused.
            Outcome::Pass => match self.redeem(key.site.id, id, Some(Uuid::nil())).await {
                Err(VerifyFailure::InvalidResponse | VerifyFailure::Spent) => Ok(Spent {
                    pass: self.made_up_pass(),
                    age: None,
                }),
                verdict => verdict,
            },
        }
    }

    fn made_up_pass(&self) -> Pass {
        Pass {
            solved: self.clock.now(),
            method: Route::Puzzle,
            rules: Vec::new(),
            context: PageContext {
                hostname: "localhost".into(),
                ..PageContext::default()
            },
        }
    }
}
