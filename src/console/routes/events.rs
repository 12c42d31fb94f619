//! `GET /console/api/events`

use axum::extract::{RawQuery, State};
use axum::{Extension, Json};
use ipnet::IpNet;
use serde_json::{Value, json};

use super::api::{Result, Shared, find_refusals, parameter, parse_range, site_key, unavailable};
use super::blockers::Blockers;
use super::caller::Caller;
use crate::clock::rfc3339;
use crate::config::Config;
use crate::console::history::Event;
use crate::console::reasons;
use crate::policy::address::Target;

const LATEST: usize = 50;

pub(super) async fn events(
    State(console): Shared,
    Extension(caller): Extension<Caller>,
    RawQuery(query): RawQuery,
) -> Result<Json<Value>> {
    let (config, query) = (console.config_with_providers().await, query.as_deref());
    let site = caller.find_site(&config, parameter(query, "site").as_deref())?;
    let text = parameter(query, "ref");
    let mut events = match (&text, text.as_deref().and_then(parse_range)) {
        (Some(text), None) => find_refusals(&console, &caller, text).await?,
        (_, range) => {
            console.history.catch_up().await;
            let events = console
                .history
                .events(site.map(|site| site.id).into())
                .await;
            let mut events = events.map_err(unavailable)?;
            events.retain(|event| {
                !event.has_offer && range.is_none_or(|range| is_from(event, range))
            });
            events
        }
    };
    events.truncate(LATEST);
    let mut described =
        Vec::from_iter(events.iter().map(|event| describe(&config, &caller, event)));
    if text.is_some() {
        let rules = console.rules.list().await.map_err(unavailable)?;
        let blockers = Blockers::new(&config, &caller, &rules);
        for (fields, event) in described.iter_mut().zip(&events) {
            let network = event.location.map(|at| Target::Range(at.network.range()));
            let blocked_by = network.map(|network| blockers.of(network, event.site, None));
            let blocked_by = blocked_by.unwrap_or_default();
            fields["advice"] = match &*event.reason {
                "blocked" if has_ended(event, &blocked_by) => {
                    "That block has ended, so the visitor can try again."
                }
                reason => reasons::advice(&event.step, reason),
            }
            .into();
            fields["blocked_by"] = blocked_by.into();
        }
    }
    Ok(Json(json!({ "events": described })))
}

fn is_from(event: &Event, range: IpNet) -> bool {
    let network = event.location.map(|at| at.network.range());
    network.is_some_and(|network| network.contains(&range) || range.contains(&network))
}

/// A rule of the config may be about headers, which are not kept, so only the console's blocks are known to have ended.
fn has_ended(event: &Event, blocked_by: &[Value]) -> bool {
    blocked_by.is_empty() && event.rule.as_deref() == Some("console block")
}

fn describe(config: &Config, caller: &Caller, event: &Event) -> Value {
    let location = event.location;
    json!({
        "ref": event.reference.to_string(),
        "time": rfc3339(event.time),
        "site": event.site.map(|site| site_key(config, site)),
        "step": event.step,
        "reason": event.reason,
        "meaning": match event.has_offer {
            true => reasons::OFFER,
            false => reasons::meaning(&event.step, &event.reason),
        },
        "has_offer": event.has_offer,
        "rule": event.rule.as_ref().filter(|name| caller.sees_rule(config, name)),
        "network": location.map(|location| location.network.to_string()),
        "asn": location.and_then(|location| Some(location.asn?.to_string())),
        "country": location.and_then(|location| Some(location.country?.to_string())),
        "provider": location.and_then(|location| config.rules.geoip.provider(location.asn?)),
        "hostname": event.hostname,
        "detail": event.site_of_id.map(|_| "the id and the secret belong to different sites").or(event.detail.as_deref()),
        "retry_at": event.retry_at.map(rfc3339),
    })
}
