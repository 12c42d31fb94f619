//! The keys of the console.

use std::net::SocketAddr;
use std::sync::LazyLock;

use super::listen::socket_address;
use super::reader::Reader;
use super::secrets::{flaw_of, read_secret};
use crate::policy::site::{SECRET_ADVICE, Site, Sites, parse_long_secret};
use crate::secret::Secret;

const KEY: &str = "console_token";
const FILE_KEY: &str = "console_token_file";

/// Made once for each process, so that it survives a reload.
static TRIAL_TOKEN: LazyLock<Secret> = LazyLock::new(Secret::random);

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Settings {
    /// If set, the console is served there alone.
    pub listen: Option<SocketAddr>,
}

#[derive(Clone)]
pub struct Token {
    pub secret: Secret,
    /// The token was generated for a trial, so the operator can learn it only from the log.
    pub is_made_up: bool,
}

/// `None` if the console is off. Call this before [`read_token`], which takes the token's keys away.
pub fn read_settings(top: &mut Reader, is_trial: bool) -> Option<Settings> {
    let is_on = top.has(KEY) || top.has(FILE_KEY) || makes_up_token(top, is_trial);
    let listen = top.text("console_listen", socket_address);
    if listen.is_some() && !is_on {
        let is_off = "has no effect, since the console is off; set console_token to switch it on";
        top.warner("console_listen")(is_off.into());
    }
    is_on.then_some(Settings { listen })
}

/// `None` also if others could know the token, which is reported.
pub fn read_token(top: &mut Reader, is_trial: bool, sites: &Sites) -> Option<Token> {
    let set = read_secret(top, KEY, FILE_KEY, parse_token);
    let is_made_up = set.is_none() && makes_up_token(top, is_trial);
    let secret = set.or_else(|| is_made_up.then(|| TRIAL_TOKEN.clone()))?;
    if let Some(Site { key, .. }) = sites.by_secret(&secret) {
        let problem = format!("is also a secret of the site {key}; {SECRET_ADVICE}");
        return top.report_problem(KEY, problem);
    }
    let Some(flaw) = flaw_of(&secret, sites) else {
        return Some(Token { secret, is_made_up });
    };
    let problem = format!("the token {flaw}, so the console stays shut; {SECRET_ADVICE}");
    top.report_refused(KEY, problem);
    None
}

/// A library has no log of its own in which to print the trial's link.
fn makes_up_token(top: &Reader, is_trial: bool) -> bool {
    is_trial && top.report.source.is_process
}

fn parse_token(text: &str) -> Result<Secret, String> {
    if !text.is_ascii() {
        return Err("the token must be ASCII, since a browser sends it in a header".into());
    }
    parse_long_secret(text)
}
