//! A later version may add headers and fields to a reply, and may not drop or change any.

use serde::Deserialize;
use serde_json::Value;
use test_support::Reply;

use crate::replay::{Exchange, Replay};

/// Whether today's value has all that the released one had.
fn covers(today: &Value, released: &Value) -> bool {
    let text = today.as_str().unwrap_or_default();
    let is_id_character = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    if let Some(fields) = released.as_object() {
        let is_kept = |(name, value)| today.get(name).is_some_and(|today| covers(today, value));
        return today.is_object() && fields.iter().all(is_kept);
    }
    match released.as_str() {
        Some("<string>") => !text.is_empty(),
        Some("<number>") => today.is_u64(),
        Some("<numbers>") => Vec::<u64>::deserialize(today).is_ok_and(|all| !all.is_empty()),
        Some("<uuid>") => text.split('-').map(str::len).eq([8, 4, 4, 4, 12]),
        Some("<id>") => (100..=256).contains(&text.len()) && text.chars().all(is_id_character),
        Some("<png>") => text.starts_with("data:image/png;base64,iVBOR"),
        Some("<time>") => text.replace(char::is_numeric, "0") == "0000-00-00T00:00:00Z",
        _ => today == released,
    }
}

/// A header that is a list may gain items, and their case and order do not count.
fn header_covers(today: &str, released: &str) -> bool {
    let mut items = released.split(',').map(str::trim);
    let has = |item: &str| {
        today
            .split(',')
            .any(|now| now.trim().eq_ignore_ascii_case(item))
    };
    (released == "<string>" && !today.is_empty()) || items.all(has)
}

fn assert_as_released(exchanges: &[(Exchange, Reply)]) {
    for (exchange, today) in exchanges {
        let released = &exchange.reply;
        let body = String::from_utf8_lossy(&today.body);
        let context = format!("{exchange:#?}\nnow gets {:#?}\n{body:.500}", today.headers);
        assert_eq!(today.status, released.status, "{context}");
        for (name, value) in &released.headers {
            assert!(
                header_covers(today.header(name), value),
                "{name}: {context}"
            );
        }
        assert_eq!(today.header("set-cookie"), "", "{context}");
        if let Some(json) = &released.json {
            assert!(covers(&today.json(), json), "{context}");
        }
        if let Some(text) = &released.text {
            assert_eq!(body, *text, "{context}");
        }
    }
}

#[test]
fn the_api_replies_as_released() {
    assert_as_released(&Replay::of("api").exchanges);
}

#[test]
fn the_vendors_paths_reply_as_released() {
    assert_as_released(&Replay::of("vendors").exchanges);
}

#[test]
fn the_test_keys_have_their_released_outcomes() {
    assert_as_released(&Replay::of("test-keys").exchanges);
}

#[test]
fn scripts_languages_and_pages_are_served_as_released() {
    assert_as_released(&Replay::of("files").exchanges);
}

#[test]
fn a_store_that_is_down_gives_the_released_errors() {
    assert_as_released(&Replay::of_store_down().0.exchanges);
}
