//! The regular expression that a rule looks for in a header.

use regex_lite::Regex;

pub struct Pattern(Regex);

impl Pattern {
    /// The error leaves the pattern out, since it may hold a secret that a proxy sends.
    pub fn new(text: &str) -> Result<Self, String> {
        let regex = Regex::new(text);
        regex
            .map(Self)
            .map_err(|error| format!("is not a regular expression: {error}"))
    }

    pub fn is_match(&self, value: &str) -> bool {
        self.0.is_match(value)
    }
}
