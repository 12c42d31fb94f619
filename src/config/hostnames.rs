//! The key `hostnames`, where one entry may hold several names or URLs. A URL parser would take all
//! after the first for its path, and so drop the other names silently.

use super::reader::Reader;
use crate::policy::site::{Hostname, OPAQUE, split_scheme};

const SEPARATORS: [char; 5] = [',', ';', '|', '，', '、'];
const PATH_STARTS: [char; 4] = ['/', '\\', '?', '#'];

pub fn read(table: &mut Reader) -> Vec<Hostname> {
    let warn = table.warner("hostnames");
    let entries = table.list("hostnames", |entry| {
        // Single quotes in TOML leave `\n` as two characters, and so does `docker --env-file`.
        let entry = entry.replace("\\n", "\n");
        let lines = entry.split(['\n', '\r']).map(str::trim);
        let is_used = |line: &&str| !line.is_empty() && !line.starts_with('#');
        match Vec::from_iter(lines.filter(is_used))[..] {
            [] => Err(Hostname::refusal(&entry)),
            ref lines => lines
                .iter()
                .map(|line| parse_line(line, &warn))
                .collect::<Result<Vec<_>, _>>(),
        }
    });
    entries.unwrap_or_default().concat().concat()
}

/// A word that may be a remark or part of a URL's path never becomes a hostname, since that would
/// admit pages that nobody listed.
fn parse_line(line: &str, warn: impl Fn(String)) -> Result<Vec<Hostname>, String> {
    let words = line.split(|c: char| c.is_whitespace() || SEPARATORS.contains(&c));
    let words = Vec::from_iter(words.filter(|word| !word.is_empty()));
    if let [only] = words[..] {
        return Hostname::parse(only).map(|name| vec![name]);
    }
    let (mut names, mut ignored) = (Vec::new(), Vec::new());
    let mut is_in_path = false;
    for word in words.iter().take_while(|word| !word.starts_with('#')) {
        let (scheme, rest) = split_scheme(word);
        let starts_entry = scheme.is_some() || !is_in_path && looks_like_name(rest);
        match Hostname::parse(word) {
            Ok(name) if starts_entry => {
                names.push(name);
                is_in_path = rest.trim_end_matches('/').contains(PATH_STARTS);
            }
            _ => ignored.push(*word),
        }
    }
    // Anything can follow a URL, but bare names must all be good.
    let has_url = words
        .iter()
        .any(|word| word.chars().skip(1).any(|c| PATH_STARTS.contains(&c)));
    if names.is_empty() || names.len() < words.len() && !has_url {
        return Err(Hostname::refusal(line));
    }
    if !ignored.is_empty() {
        warn(format!(
            "{:?} is ignored in {line:?}; if it is a hostname, give it an entry of its own",
            ignored.join(" ")
        ));
    }
    Ok(names)
}

fn looks_like_name(word: &str) -> bool {
    let name = word.split([':', '/']).next().unwrap_or_default();
    name.contains('.') || word.contains("::") || ["localhost", OPAQUE].contains(&name)
}
