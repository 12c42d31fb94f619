//! Site keys, in a form that the vendors' client libraries accept.

use uuid::Uuid;

use super::{demo, test_keys};

/// The key of the trial site, and of a site from variables that names none.
pub const DEFAULT_SITEKEY: &str = "5d0c0ca9-7c4a-4000-8000-000000000288";

pub(super) const ADVICE: &str = "`sudoku-captcha new-site HOSTNAME` makes a good one";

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
    if test_keys::of_sitekey(text).is_some() || text.starts_with(demo::KEY_PREFIX) {
        return Err(format!(
            "this key is reserved for tests or the demo; {ADVICE}"
        ));
    }
    Ok(text.into())
}
