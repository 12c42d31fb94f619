//! Makes and checks a site's key and secrets.

use std::ops::RangeInclusive;

use rand::distr::{Alphanumeric, SampleString};
use uuid::Uuid;

use super::settings::DEMO_KEY_PREFIX;
use super::test_keys;
use crate::secret::Secret;

/// The key of the trial site, and of a site from variables that names none.
pub const DEFAULT_SITEKEY: &str = "5d0c0ca9-7c4a-4000-8000-000000000288";

const SECRET_LENGTH: RangeInclusive<usize> = 20..=512;
const ADVICE: &str = "`sudoku-captcha new-site HOSTNAME` makes a good one";

/// Whose shape new keys have. reCAPTCHA's is the default, because one of its plugins silently guards
/// nothing with any other, while the hCaptcha clients that want their own say so.
#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
pub enum Vendor {
    /// A key and a secret of 40 characters each
    #[default]
    Recaptcha,
    /// A UUID, and a secret that begins with 0x
    Hcaptcha,
}

impl Vendor {
    pub fn new_sitekey(self) -> String {
        match self {
            Self::Recaptcha => recaptcha_shaped(),
            Self::Hcaptcha => Uuid::new_v4().to_string(),
        }
    }

    pub fn new_secret(self) -> Secret {
        match self {
            Self::Recaptcha => Secret::new(&recaptcha_shaped()),
            Self::Hcaptcha => Secret::random(),
        }
    }
}

fn recaptcha_shaped() -> String {
    format!("6L{}", Alphanumeric.sample_string(&mut rand::rng(), 38))
}

pub fn parse_sitekey(text: &str) -> Result<String, String> {
    let plain = text
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric() || b"_-.".contains(&byte));
    if !plain || !(1..=100).contains(&text.len()) {
        return Err(format!(
            "a site key is 1 to 100 letters, digits, dots, dashes and underscores; {ADVICE}"
        ));
    }
    if test_keys::of_sitekey(text).is_some() || text.starts_with(DEMO_KEY_PREFIX) {
        return Err(format!(
            "this key is reserved for tests or the demo; {ADVICE}"
        ));
    }
    Ok(text.into())
}

/// The error never quotes the secret.
pub fn parse_site_secret(text: &str) -> Result<Secret, String> {
    let length = text.chars().count();
    if !SECRET_LENGTH.contains(&length) {
        let (least, most) = SECRET_LENGTH.into_inner();
        return Err(format!(
            "a secret needs {least} to {most} characters, and this one has {length}; {ADVICE}"
        ));
    }
    if text.contains(char::is_control) {
        return Err("a secret must be one line of text".into());
    }
    if test_keys::of_secret(text).is_some() {
        return Err(format!(
            "this is a published test secret, which everybody knows; {ADVICE}"
        ));
    }
    Ok(Secret::new(text))
}
