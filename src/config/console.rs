//! The keys of the console.

use std::net::SocketAddr;
use std::path::PathBuf;
use std::sync::LazyLock;

use super::leftover;
use super::listen::socket_address;
use super::reader::Reader;
use super::secrets::read_password;
use crate::policy::site::{DEFAULT_SITEKEY, Sites, is_guessable, test_keys};
use crate::secret::Secret;

const TOKEN_LENGTH: std::ops::RangeInclusive<usize> = 20..=512;
const ADVICE: &str = "`openssl rand -hex 20` makes a good one";

/// Made once for each process, so that it survives a reload.
static TRIAL_TOKEN: LazyLock<Secret> = LazyLock::new(Secret::random);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Settings {
    /// If set, the console is served there alone.
    pub listen: Option<SocketAddr>,
}

pub struct Token {
    pub secret: Secret,
    /// The token was generated for a trial, so the operator can learn it only from the log.
    pub is_made_up: bool,
}

pub fn read_token(top: &mut Reader, is_trial: bool) -> Option<Token> {
    let key = token_key(top);
    let is_set = top.has(key);
    let Some(secret) = read_password(top, "console_token", "console_token_file") else {
        // A library has no log of its own in which to print the link.
        return (is_trial && !is_set && top.report.source.is_process).then(|| Token {
            secret: TRIAL_TOKEN.clone(),
            is_made_up: true,
        });
    };
    if let Err(problem) = check_token(secret.expose()) {
        top.report_problem::<()>(key, format!("{problem}; {ADVICE}"));
    }
    Some(Token {
        secret,
        is_made_up: false,
    })
}

fn token_key(top: &Reader) -> &'static str {
    if top.has("console_token_file") && !top.has("console_token") {
        "console_token_file"
    } else {
        "console_token"
    }
}

/// The error never quotes the token.
fn check_token(text: &str) -> Result<(), String> {
    if !text.is_ascii() {
        Err("the token must be ASCII, since a browser sends it in a header".into())
    } else if !TOKEN_LENGTH.contains(&text.len()) {
        let ((least, most), length) = (TOKEN_LENGTH.into_inner(), text.len());
        Err(format!(
            "the token needs {least} to {most} characters, and this one has {length}"
        ))
    } else if test_keys::of_secret(text).is_some() {
        Err("this is a published test secret, which everybody knows".into())
    } else {
        Ok(())
    }
}

/// Whether the token is the operator's alone. If not, this reports why.
pub fn is_private(top: &Reader, token: &Token, sites: &Sites) -> bool {
    let (key, text) = ("console_token", token.secret.expose());
    if check_token(text).is_err() {
        // `read_token` has reported it.
        return false;
    }
    if let Some(site) = sites.by_secret(&token.secret) {
        let problem = format!("is also a secret of the site {}; {ADVICE}", site.key);
        return top.report_problem(key, problem);
    }
    let flaw = if sites.by_key(text).is_some() || text == DEFAULT_SITEKEY {
        "is a site key, which is public"
    } else if is_guessable(text) || leftover::is_unexpanded(text) {
        "is easy to guess"
    } else {
        return true;
    };
    top.report_refused(
        key,
        format!("the token {flaw}, so the console stays shut; {ADVICE}"),
    );
    false
}

/// `None` if the console is off.
pub fn read_settings(top: &mut Reader, has_token: bool) -> Option<Settings> {
    let listen = top.text("console_listen", socket_address);
    if listen.is_some() && !has_token {
        let is_off = "has no effect, since the console is off; set console_token to switch it on";
        top.warner("console_listen")(is_off.into());
    }
    has_token.then_some(Settings { listen })
}

pub fn read_data_dir(top: &mut Reader, has_redis: bool) -> Option<PathBuf> {
    let folder = top.folder("data_dir");
    let data_dir = top.text("data_dir", |path| match folder.join(path) {
        _ if path.is_empty() => Err("is empty; name a folder".into()),
        path if path.is_file() => Err(format!("{} is a file; name a folder", path.display())),
        path => Ok(path),
    });
    if data_dir.is_some() && has_redis {
        top.warner("data_dir")(
            "has no effect, since the console's history is kept in Redis".into(),
        );
    }
    data_dir
}
