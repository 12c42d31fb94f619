//! `GET /console/api/events`

use axum::extract::{RawQuery, State};
use axum::{Extension, Json};
use serde_json::{Value, json};

use super::api::{Result, Shared, find_refusals, parameter, site_key, unavailable};
use super::caller::Caller;
use crate::clock::rfc3339;
use crate::config::Config;
use crate::console::history::Event;
use crate::console::reasons;

const LATEST: usize = 50;

pub(super) async fn events(
    State(console): Shared,
    Extension(caller): Extension<Caller>,
    RawQuery(query): RawQuery,
) -> Result<Json<Value>> {
    let (config, history, query) = (console.config.get(), &console.history, query.as_deref());
    let site = caller.find_site(&config, parameter(query, "site").as_deref())?;
    let events = match parameter(query, "ref") {
        Some(reference) => find_refusals(&console, &caller, &reference).await?,
        None => {
            history.catch_up().await;
            let events = history.events(site.map(|site| site.id).into()).await;
            let mut events = events.map_err(unavailable)?;
            events.retain(|event| !event.has_offer);
            events
        }
    };
    let events = events
        .iter()
        .take(LATEST)
        .map(|event| describe(&config, &caller, event));
    Ok(Json(json!({ "events": Vec::from_iter(events) })))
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
        "hostname": event.hostname,
    })
}
