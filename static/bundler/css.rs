//! Minifies the style sheet. It is hand-written because a CSS parser would slow every build.

/// Drops comments, needless white space and leading zeros. It also changes quoted strings, so keep those plain.
pub fn minify(source: &str) -> String {
    let mut pieces = source.split("/*");
    let mut bare = pieces.next().unwrap_or_default().to_owned();
    bare.extend(pieces.filter_map(|piece| Some(piece.split_once("*/")?.1)));

    let mut css = String::new();
    for word in bare.split_whitespace() {
        let joins = css.ends_with(['{', '}', ';', ':', ',', '>', '(', '/'])
            || word.starts_with(['{', '}', '>', ')', '/', '!']);
        if !joins && !css.is_empty() {
            css.push(' ');
        }
        css.push_str(word);
    }
    [
        (";}", "}"),
        ("::before", ":before"),
        ("::after", ":after"),
        (":0.", ":."),
        (" 0.", " ."),
        ("(0.", "(."),
    ]
    .iter()
    .fold(css, |css, (long, short)| css.replace(long, short))
}
