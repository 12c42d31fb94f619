//! `POST /console/api/explain`. The method is POST so that the address stays out of proxies' logs.

use std::net::IpAddr;

use axum::body::Body;
use axum::extract::State;
use axum::{Extension, Json};
use serde::Deserialize;
use serde_json::{Value, json};

use super::api::{Result, Shared, read_json, site_key};
use super::caller::Caller;
use crate::flow::with_browser_headers;
use crate::policy::address::{Network, parse_address};
use crate::policy::{PassMethod, Visitor};
use crate::web::ApiError;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Request {
    address: String,
    site: Option<String>,
    user_agent: Option<String>,
}

pub(super) async fn explain(
    State(console): Shared,
    Extension(caller): Extension<Caller>,
    body: Body,
) -> Result<Json<Value>> {
    let (request, config): (Request, _) = (read_json(body).await?, console.config.get());
    let malformed = || ApiError::bad_request("write an address such as 203.0.113.7 or 2001:db8::1");
    let address: IpAddr = parse_address(request.address.trim()).ok_or_else(malformed)?;
    let site = caller
        .find_site(&config, request.site.as_deref())?
        .or(config.sites.all().next());
    let site = site.ok_or_else(|| ApiError::bad_request("there is no site yet"))?;
    if site.is_test() {
        return Err(ApiError::bad_request(
            "test keys treat every address alike; choose another site",
        ));
    }
    let agent = request.user_agent.map(|agent| ("User-Agent".into(), agent));
    let visitor = Visitor {
        address,
        headers: Box::new(with_browser_headers(Vec::from_iter(agent), site)),
    };
    let explanation = console.explainer.explain(&config, site, &visitor).await;
    let method = explanation
        .outcome
        .as_ref()
        .map(|offer| offer.requirement.method);
    let (outcome, in_brief) = match method {
        Ok(PassMethod::Puzzle | PassMethod::Work) => ("puzzle", "gets the puzzle"),
        Ok(PassMethod::Silent | PassMethod::Remembered) => ("silent", "gets a silent challenge"),
        Err(_) => ("refused", "is refused"),
    };
    // The full account names the config's rules and limits.
    let mut lines = match caller {
        Caller::Operator => explanation.describe(site, address),
        Caller::Site(_) => vec![format!("address {address}"), in_brief.into()],
    };
    lines.extend(explanation.describe_heat());
    Ok(Json(json!({
        "site": site_key(&config, site.id),
        "network": Network::from(address).to_string(),
        "is_limited": explanation.is_limited(),
        "outcome": outcome,
        "lines": lines,
    })))
}
