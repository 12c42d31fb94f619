//! Dashboards and log filters that were written for the release keep matching.

use serde_json::{Map, Value};
use test_support::{Connection, Server, wait_until};

use crate::replay::Replay;
use crate::support::{json_lines, text};

/// A sample's name and each of its labels with its value. `None` for a comment.
fn series(line: &str) -> Option<Vec<&str>> {
    let (series, _) = line.rsplit_once(' ').filter(|_| !line.starts_with('#'))?;
    Some(series.trim_end_matches('}').split(['{', ',']).collect())
}

/// A later version may add metrics and labels.
fn assert_metrics_as_released(server: &Server, fixture: &str) {
    let reply = Connection::to(&server.address_after("metrics are at http://")).get("/metrics");
    let content_type = reply.header("content-type");
    assert!(content_type.starts_with("application/openmetrics-text"));
    let (today, released) = (String::from_utf8_lossy(&reply.body), text(fixture));
    for line in released.lines().filter(|line| line.starts_with("# TYPE")) {
        assert!(today.lines().any(|now| now == line), "no {line}:\n{today}");
    }
    for parts in released.lines().filter_map(series) {
        let has_all = |now: Vec<_>| parts.iter().all(|part| now.contains(part));
        assert!(
            today.lines().filter_map(series).any(has_all),
            "no {parts:?}:\n{today}"
        );
    }
}

/// A later version may add lines and fields.
fn assert_log_as_released(server: &Server, fixture: &str) {
    for mut fields in json_lines::<Map<String, Value>>(fixture) {
        fields.remove("timestamp");
        let has_all = |now: Value| {
            now["timestamp"].is_string() && fields.iter().all(|(name, value)| now[name] == *value)
        };
        wait_until(&format!("the log has {fields:?}"), || {
            let log = server.log();
            log.lines().flat_map(serde_json::from_str).any(has_all)
        });
    }
}

#[test]
fn requests_are_counted_and_logged_as_released() {
    let server = Replay::of("api").server;
    assert_metrics_as_released(&server, "replies/api.metrics");
    assert_log_as_released(&server, "replies/api.log");
}

#[test]
fn a_store_that_is_down_is_counted_and_logged_as_released() {
    let (Replay { server, .. }, _store) = Replay::of_store_down();
    assert_metrics_as_released(&server, "replies/store-down.metrics");
    assert_log_as_released(&server, "replies/store-down.log");
}
