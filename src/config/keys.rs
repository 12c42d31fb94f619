//! Site keys and secrets, in the forms that the vendors' client libraries accept.

use std::fmt;

use subtle::ConstantTimeEq;
use uuid::Uuid;

use super::test_keys;
use crate::digest::Digest;

const SECRET_LENGTH: std::ops::RangeInclusive<usize> = 20..=512;
const ADVICE: &str = "`sudoku-captcha new-site HOSTNAME` makes a good one";

#[derive(Clone)]
pub struct Secret {
    text: String,
    /// Compared in place of the text, so that not even the length shows in the time taken.
    digest: Digest,
}

impl Secret {
    pub fn new(text: &str) -> Self {
        Self {
            text: text.into(),
            digest: Digest::of("secret", &[text.as_bytes()]),
        }
    }

    pub fn random() -> Self {
        let digits = rand::random::<[u8; 20]>().map(|byte| format!("{byte:02x}"));
        Self::new(&format!("0x{}", digits.concat()))
    }

    /// A secret that is fit for a site. The problem never quotes it.
    pub fn strong(text: &str) -> Result<Self, String> {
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
        Ok(Self::new(text))
    }

    pub fn expose(&self) -> &str {
        &self.text
    }
}

impl PartialEq for Secret {
    fn eq(&self, other: &Self) -> bool {
        self.digest.0.ct_eq(&other.digest.0).into()
    }
}

impl fmt::Debug for Secret {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str("Secret")
    }
}

pub fn new_sitekey() -> String {
    Uuid::new_v4().to_string()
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
    if test_keys::of_sitekey(text).is_some() || text.starts_with(super::demo::KEY_PREFIX) {
        return Err(format!(
            "this key is reserved for tests or the demo; {ADVICE}"
        ));
    }
    Ok(text.into())
}
