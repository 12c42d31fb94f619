//! The library's whole public interface.

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use axum::{Extension, Router};

use crate::app::App;
use crate::config::{Config, Source};
use crate::flow::VerifyFailure;
use crate::policy::PassMethod;

/// The service, inside your own process. Clones share it.
///
/// ```
/// use axum::Router;
/// use sudoku_captcha::{Captcha, VerifyError};
///
/// # #[tokio::main]
/// # async fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let captcha = Captcha::from_toml(r#"
///     [[site]]
///     key = "my-site"
///     secrets = ["make one with `sudoku-captcha new-site`"]
///     hostnames = ["example.com"]
/// "#).await?;
///
/// // Pages load the widget from /captcha/widget.js.
/// let app: Router = Router::new().nest("/captcha", captcha.router());
///
/// // In a form's handler, with the value of the field `sudoku-captcha-response`:
/// assert_eq!(captcha.verify("my-site", "forged").await.unwrap_err(), VerifyError::Invalid);
/// # Ok(())
/// # }
/// ```
#[derive(Clone)]
pub struct Captcha(Arc<App>);

impl Captcha {
    /// Starts from the text of a config. The environment is not read, and the keys about listening
    /// and logging have no effect. Nothing is kept across restarts unless it sets `data_dir` or uses
    /// Redis. Needs a Tokio runtime.
    pub async fn from_toml(config: &str) -> Result<Self, StartError> {
        Self::start(Source {
            text: config.into(),
            ..Source::default()
        })
        .await
    }

    /// Like [`from_toml`](Self::from_toml). Paths in the file start from its folder, and so does the
    /// default `data_dir`. If another service is using that, this waits up to 15 s for it to stop.
    pub async fn from_file(path: impl AsRef<Path>) -> Result<Self, StartError> {
        Self::start(Source {
            file: Some(path.as_ref().into()),
            ..Source::default()
        })
        .await
    }

    async fn start(source: Source) -> Result<Self, StartError> {
        let config = Config::load(&source).map_err(|problems| StartError(problems.to_string()))?;
        config.log_warnings();
        let max_connections = config.startup.server.max_connections;
        let app =
            App::new(config, max_connections).map_err(|error| StartError(error.to_string()))?;
        app.storage.wait_for_folder().await;
        app.start().await;
        Ok(Self(app))
    }

    /// All routes, for [`Router::nest`].
    ///
    /// Serve the application with `into_make_service_with_connect_info::<SocketAddr>()`. Without the
    /// peer's address, all visitors share one rate limit.
    pub fn router<S: Clone + Send + Sync + 'static>(&self) -> Router<S> {
        // The layer keeps the service alive, and saving, for as long as the router is.
        self.0
            .router()
            .layer(Extension(Arc::clone(&self.0)))
            .with_state(())
    }

    /// Saves open puzzles, ids, receipts and limits in `data_dir`, for the next start. Call it once your
    /// server has finished its last request. Without this call they are lost, as in a crash.
    pub async fn stop(&self) {
        self.0.stop().await;
    }

    /// Redeems an id that the widget with this site key put into a form. It succeeds once.
    pub async fn verify(&self, sitekey: &str, id: &str) -> Result<Verified, VerifyError> {
        self.verify_with_email(sitekey, id, "").await
    }

    /// Like [`verify`](Self::verify), and also limits how often the mailbox of `email` passes. This is for
    /// sign-up, contact and reset forms. On a login, it would let anybody lock an account's owner out.
    pub async fn verify_with_email(
        &self,
        sitekey: &str,
        id: &str,
        email: &str,
    ) -> Result<Verified, VerifyError> {
        let (verifier, config) = (&self.0.flow.verifier, self.0.sites.config().await);
        let verdict = verifier
            .verify_for_sitekey(&config, sitekey, id, email)
            .await;
        let pass = verdict.map_err(|failure| match failure {
            VerifyFailure::MissingResponse => VerifyError::Missing,
            VerifyFailure::Spent => VerifyError::ExpiredOrSpent,
            VerifyFailure::SitekeyMismatch => VerifyError::UnknownSitekey,
            VerifyFailure::EmailRateLimited => VerifyError::EmailRateLimited,
            VerifyFailure::EmailBlocked => VerifyError::EmailBlocked,
            VerifyFailure::StoreFailed(_) => VerifyError::Unavailable,
            _ => VerifyError::Invalid,
        })?;
        Ok(Verified {
            solved_at: UNIX_EPOCH + Duration::from_millis(pass.solved),
            hostname: pass.context.hostname,
            action: pass.context.action,
            cdata: pass.context.cdata,
            method: pass.method.name(),
            first_method: pass.first_method.map(PassMethod::name),
            rules: pass.rules,
        })
    }
}

impl fmt::Debug for Captcha {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Captcha").finish_non_exhaustive()
    }
}

/// A redeemed id.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Verified {
    /// When the answer came.
    pub solved_at: SystemTime,
    /// Of the page that asked for the challenge. Empty if the request had no `Origin`.
    pub hostname: String,
    /// The widget's `action` attribute.
    pub action: String,
    /// The widget's `cdata` attribute.
    pub cdata: String,
    /// `"puzzle"`, `"work"` for the no-puzzle route, `"silent"` or `"remembered"`.
    pub method: &'static str,
    /// For a `"remembered"` pass, how its receipt was earned: `"puzzle"` or `"work"`.
    pub first_method: Option<&'static str>,
    /// The names of the config's rules that matched the visitor.
    pub rules: Vec<String>,
}

/// Why an id does not count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum VerifyError {
    #[error("the form holds no verification id")]
    Missing,
    #[error("this is not a verification id of this site")]
    Invalid,
    #[error("the verification id has expired or was used before")]
    ExpiredOrSpent,
    #[error("no site has this site key")]
    UnknownSitekey,
    #[error("the store is down")]
    Unavailable,
    #[error("this mailbox has passed too often in the last day")]
    EmailRateLimited,
    #[error("this mailbox or its domain is blocked")]
    EmailBlocked,
}

/// Why the service could not start. For a bad config, it lists every problem.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct StartError(String);
