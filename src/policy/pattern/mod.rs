//! The regular expression that a rule looks for in a header.

mod syntax;
#[cfg(test)]
mod tests;

use regex_automata::meta::Regex;
use regex_automata::nfa::thompson::WhichCaptures;

/// About 50,000 names of bots.
const MAX_TEXT_BYTES: usize = 512 << 10;
const MAX_COMPILED_BYTES: usize = 32 << 20;
/// The most that a thread keeps of the states that it has visited, for one pattern.
const MAX_CACHE_BYTES: usize = 8 << 20;

pub struct Pattern(Regex);

impl Pattern {
    /// The error leaves the pattern out, since it may hold a secret that a proxy sends.
    pub fn new(text: &str) -> Result<Self, String> {
        let too_large = || {
            "is too large; shorten it, lower its counts in {}, or split it over several rules"
                .into()
        };
        if text.len() > MAX_TEXT_BYTES {
            return Err(too_large());
        }
        let expression =
            syntax::parse(text).map_err(|cause| format!("is not a regular expression: {cause}"))?;
        let config = Regex::config()
            .which_captures(WhichCaptures::Implicit)
            .nfa_size_limit(Some(MAX_COMPILED_BYTES))
            .hybrid_cache_capacity(MAX_CACHE_BYTES);
        let regex = Regex::builder()
            .configure(config)
            .build_from_hir(&expression);
        regex.map(Self).map_err(|_| too_large())
    }

    pub fn is_match(&self, value: &str) -> bool {
        self.0.is_match(value)
    }
}
