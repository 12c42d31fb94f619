//! What a request to start a block, an allowance or "under attack" asks for.
//!
//! Unknown fields are refused, since a misspelt `site` would act on all sites.

use axum::body::Body;
use ipnet::IpNet;
use serde::Deserialize;

use super::api::{Console, Result, find_refusals, read_json};
use super::caller::Caller;
use crate::config::Config;
use crate::console::mailbox_id;
use crate::policy::address::{GeoIp, Target};
use crate::policy::{Action, Domain, EmailTarget, MAX_PEOPLE};
use crate::web::ApiError;

pub struct NewRule {
    pub action: Action,
    pub seconds: u64,
    pub site: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Block {
    network: Option<String>,
    mailbox: Option<String>,
    domain: Option<String>,
    seconds: u64,
    site: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Attack {
    network: Option<String>,
    seconds: u64,
    site: Option<String>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Allowance {
    network: Option<String>,
    r#ref: Option<String>,
    people: u64,
    seconds: u64,
    site: Option<String>,
}

pub async fn block(config: &Config, body: Body) -> Result<NewRule> {
    let request: Block = read_json(body).await?;
    let action = match (request.network, request.mailbox, request.domain) {
        (network, None, None) => {
            Target::parse(&network.unwrap_or_default(), &config.rules.geoip).map(Action::Block)
        }
        (None, Some(id), None) => mailbox_id::parse(id.trim())
            .map(|mailbox| Action::BlockEmail(EmailTarget::Mailbox(mailbox)))
            .ok_or("mailbox must be one that the summary lists, and not an address".into()),
        (None, None, Some(domain)) => Domain::parse(&domain)
            .map(|domain| Action::BlockEmail(EmailTarget::Domain(domain)))
            .ok_or("write a domain such as example.com".into()),
        _ => Err("send only one of `network`, `mailbox` and `domain`".into()),
    };
    Ok(NewRule {
        action: action.map_err(ApiError::bad_request)?,
        seconds: request.seconds,
        site: request.site,
    })
}

pub async fn attack(body: Body) -> Result<NewRule> {
    let request: Attack = read_json(body).await?;
    if request.network.is_some() {
        return Err(ApiError::bad_request(
            "\"under attack\" is for every network; leave out `network`",
        ));
    }
    Ok(NewRule {
        action: Action::UnderAttack,
        seconds: request.seconds,
        site: request.site,
    })
}

pub async fn allowance(console: &Console, caller: &Caller, body: Body) -> Result<NewRule> {
    let request: Allowance = read_json(body).await?;
    let network = match (request.network, request.r#ref) {
        (Some(network), None) => range(&network).map_err(ApiError::bad_request)?,
        (None, Some(reference)) => network_of_refusal(console, caller, &reference).await?,
        _ => return Err(ApiError::bad_request("send either `network` or `ref`")),
    };
    let people = u32::try_from(request.people).ok();
    let people = people.filter(|people| (1..=MAX_PEOPLE).contains(people));
    let out_of_range = || ApiError::bad_request(format!("people must be from 1 to {MAX_PEOPLE}"));
    Ok(NewRule {
        action: Action::Allow {
            network,
            people: people.ok_or_else(out_of_range)?,
        },
        seconds: request.seconds,
        site: request.site,
    })
}

fn range(text: &str) -> std::result::Result<IpNet, String> {
    match Target::parse(text, &GeoIp::default()) {
        Ok(Target::Range(range)) => Ok(range),
        Err(too_wide) if text.trim().parse::<IpNet>().is_ok() => Err(too_wide),
        _ => Err("write a range such as 203.0.113.0/24, or an address".into()),
    }
}

/// The console keeps no visitor's whole address, so this is a /24 or a /48.
async fn network_of_refusal(console: &Console, caller: &Caller, reference: &str) -> Result<IpNet> {
    let refusals = find_refusals(console, caller, reference).await?;
    let refusal = refusals.first().ok_or_else(|| {
        ApiError::bad_request(
            "no refusal has this reference; refusals are kept for a day, and in a flood only some are",
        )
    })?;
    let location = refusal.location.ok_or_else(|| {
        ApiError::bad_request("this refusal is not of a visitor's request, so it has no network")
    })?;
    Ok(location.network.range())
}
