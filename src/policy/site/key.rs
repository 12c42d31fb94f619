//! Makes and checks a site's key and secrets.

use rand::distr::{Alphanumeric, SampleString};
use uuid::Uuid;

use super::settings::DEMO_KEY_PREFIX;
use super::test_keys;
use crate::secret::Secret;

/// The key of the trial site, and of a site from variables that names none.
pub const DEFAULT_SITEKEY: &str = "5d0c0ca9-7c4a-4000-8000-000000000288";

pub const SECRET_ADVICE: &str = "`openssl rand -hex 20` makes a good one";
const KEY_ADVICE: &str = "`sudoku-captcha new-site HOSTNAME` makes a good one";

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
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "_-.".contains(c);
    let problem = if !text.chars().all(is_plain) || !(1..=100).contains(&text.len()) {
        "a site key is 1 to 100 letters, digits, dots, dashes and underscores"
    } else if test_keys::of_sitekey(text).is_some() || text.starts_with(DEMO_KEY_PREFIX) {
        "this key is reserved for tests or the demo"
    } else {
        return Ok(text.into());
    };
    Err(format!("{problem}; {KEY_ADVICE}"))
}

/// A secret that the operator chooses. The error never quotes it.
pub fn parse_long_secret(text: &str) -> Result<Secret, String> {
    let length = text.chars().count();
    let problem = if !(20..=512).contains(&length) {
        &format!("a secret needs 20 to 512 characters, and this one has {length}")
    } else if text.contains(char::is_control) {
        "a secret must be one line of text"
    } else if test_keys::of_secret(text).is_some() {
        "this is a published test secret, which everybody knows"
    } else {
        return Ok(Secret::new(text));
    };
    Err(format!("{problem}; {SECRET_ADVICE}"))
}
