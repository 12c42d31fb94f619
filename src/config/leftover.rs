//! Recognises syntax that was meant for a shell or a `.env` reader, and became part of a value.
//!
//! `docker --env-file` and Kubernetes pass on all that follows the `=`.

const QUOTES: [char; 7] = ['"', '\'', '`', '“', '”', '‘', '’'];
const INVISIBLE: [char; 8] = [
    '\u{a0}', '\u{ad}', '\u{200b}', '\u{200c}', '\u{200d}', '\u{200e}', '\u{2060}', '\u{feff}',
];

/// Only warns, because the value is valid as it stands, and a real secret may look like that.
pub fn warn(subject: &str, value: &str, warn: impl Fn(String)) {
    if let Some(leftover) = find(value) {
        warn(format!(
            "{subject} {leftover}. It is used exactly as it stands; if you do not mean that, give the bare value"
        ));
    }
}

/// Describes the leftover, in words that complete "the value…". They never quote the value, which may
/// be a secret.
pub fn find(value: &str) -> Option<&'static str> {
    let starts_comment = |(at, _)| value[..at].ends_with(char::is_whitespace);
    if is_unexpanded(value) {
        Some("looks like a variable that was not expanded")
    } else if value.match_indices('#').any(starts_comment) {
        Some("ends in what looks like a comment")
    } else if is_assignment(value) {
        Some("begins with what looks like a variable's name and =")
    } else if value.starts_with(QUOTES) || value.ends_with(QUOTES) {
        Some("begins or ends with a quote")
    } else if value.contains(INVISIBLE) {
        Some("holds an invisible character or a no-break space")
    } else {
        None
    }
}

/// `${NAME}`, `$(NAME)` or `{{ name }}` anywhere, or else `$NAME` or `%NAME%` alone.
fn is_unexpanded(value: &str) -> bool {
    let holds = |(open, close)| {
        let rest = value.split_once::<&str>(open);
        rest.is_some_and(|(_, rest)| rest.contains::<&str>(close))
    };
    let in_percent_signs = || value.strip_prefix('%')?.strip_suffix('%');
    let name = value.strip_prefix('$').or_else(in_percent_signs);
    [("${", "}"), ("$(", ")"), ("{{", "}}")]
        .into_iter()
        .any(holds)
        || name.is_some_and(is_name)
}

/// Base64 ends in `=`, so something else must follow.
fn is_assignment(value: &str) -> bool {
    let line = value.strip_prefix("export ").unwrap_or(value);
    line.split_once('=')
        .is_some_and(|(name, rest)| is_name(name.trim()) && !rest.trim_matches('=').is_empty())
}

fn is_name(text: &str) -> bool {
    let is_allowed = |c: char| c.is_ascii_uppercase() || c.is_ascii_digit() || c == '_';
    text.starts_with(|c: char| c.is_ascii_uppercase()) && text.chars().all(is_allowed)
}
