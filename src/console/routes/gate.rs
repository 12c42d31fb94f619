//! The field `gate` of the summary.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::{Value, json};

use crate::console::history::GateFigures;
use crate::telemetry::{ClientKind, RequestKind};

/// Clients that one and the same change to the config would let in.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "kebab-case")]
enum Kind {
    Git,
    Feed,
    FeedReader,
    Api,
    Crawler,
    Browser,
    Script,
}

impl Kind {
    fn of(client: ClientKind, request: RequestKind) -> Self {
        match (client, request) {
            // A crawler that follows a link to a feed is no reason to open feeds.
            (ClientKind::Crawler, _) => Self::Crawler,
            (_, RequestKind::Git) => Self::Git,
            (_, RequestKind::Feed) => Self::Feed,
            (ClientKind::FeedReader, _) => Self::FeedReader,
            (ClientKind::Browser, _) => Self::Browser,
            (_, RequestKind::Api) => Self::Api,
            (ClientKind::Git | ClientKind::Script, _) => Self::Script,
        }
    }

    /// What to add to the gate's `open`.
    fn preset(self) -> Option<&'static str> {
        match self {
            Self::Git => Some("@git"),
            Self::Feed => Some("@feeds"),
            _ => None,
        }
    }
}

/// `None` if no request came to a gate.
pub fn describe(gate: &GateFigures) -> Option<Value> {
    let mut kinds = BTreeMap::<Kind, u64>::new();
    for (&(client, request), count) in &gate.clients {
        *kinds.entry(Kind::of(client, request)).or_default() += count;
    }
    let mut kinds = Vec::from_iter(kinds);
    kinds.sort_by_key(|&(_, count)| Reverse(count));
    let client =
        |(kind, count): (Kind, u64)| json!({ "kind": kind, "count": count, "open": kind.preset() });
    let admitted: u64 = gate.admitted.values().sum();
    let stopped: u64 = gate.turned_away.values().sum();
    (admitted + stopped > 0).then(|| {
        json!({
            "admitted": admitted,
            "turned_away": stopped.saturating_sub(gate.not_enforced),
            "would_be_turned_away": gate.not_enforced,
            "admitted_for": gate.admitted,
            "turned_away_for": gate.turned_away,
            "clients": Vec::from_iter(kinds.into_iter().map(client)),
            "passes": gate.passes,
            "passes_without_script": gate.passes_without_script,
            "passes_ran_out": gate.passes_ran_out,
        })
    })
}
