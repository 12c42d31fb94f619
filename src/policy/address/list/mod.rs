//! Reads a list of addresses as such lists are published: as lines, CSV or JSON.

mod csv;
mod entry;
mod json;
mod lines;
#[cfg(test)]
mod tests;

use super::ranges::Ranges;

/// The error names the first line or value that is bad, or that could be misread.
pub fn parse_list(text: &str) -> Result<Ranges, String> {
    if json::is_json(text) {
        return json::parse(text);
    }
    let numbered = (1..).zip(text.lines().flat_map(|line| line.split('\r')));
    let mut rest = numbered
        .skip_while(|(_, line)| lines::is_blank(line))
        .peekable();
    match rest.next_if(|(_, first)| csv::is_header(first)) {
        Some(header) => csv::parse(header, rest),
        None => lines::parse(rest),
    }
}
