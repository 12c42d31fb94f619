//! `sudoku-captcha explain`

use std::io::{self, Write};
use std::net::IpAddr;
use std::sync::Arc;

use super::{ConfigArg, Result};
use crate::config::{Config, Source};
use crate::guard::policy::Requirement;
use crate::guard::{Route, Visitor};
use crate::service::{Explanation, Refusal, Service};
use crate::site::{OPAQUE, Site};

const BROWSER: &str = "Mozilla/5.0";

#[derive(clap::Args)]
pub struct Args {
    /// The visitor's IPv4 or IPv6 address
    address: IpAddr,
    /// The site; the first one if left out
    #[arg(long, value_name = "KEY")]
    sitekey: Option<String>,
    /// A header of the request; may be repeated. Origin and User-Agent default to a browser's, and 'NAME:' leaves one out
    #[arg(long, short = 'H', value_name = "NAME: VALUE", value_parser = parse_header)]
    header: Vec<(String, String)>,
    #[command(flatten)]
    config: ConfigArg,
}

pub fn run(args: Args) -> Result {
    let source = args.config.clone().source();
    let runtime = tokio::runtime::Builder::new_current_thread()
        .enable_all()
        .build()?;
    Ok(write!(
        io::stdout(),
        "{}",
        runtime.block_on(explain(&args, &source))?
    )?)
}

async fn explain(args: &Args, source: &Source) -> Result<String> {
    let (service, traffic) = start(source).await?;
    let config = service.config();
    for warning in &config.warnings {
        writeln!(io::stderr(), "warning: {warning}")?;
    }
    let key = args.sitekey.as_deref().unwrap_or_default();
    let site = config.sites.requested(key);
    let site =
        site.ok_or_else(|| format!("no site has the key {key:?}; `check` lists the keys"))?;
    let headers = with_defaults(args.header.clone(), site);
    let mut lines = vec![format!("site {}, mode {}", site.key, site.mode.name())];
    lines.extend(
        headers
            .iter()
            .map(|(name, value)| format!("header {name}: {value}")),
    );
    let visitor = Visitor {
        address: args.address.to_canonical(),
        headers: Box::new(headers),
    };
    let explanation = service.explain(&config, site, &visitor).await;
    lines.extend(describe(&explanation, site, visitor.address));
    match (traffic, &explanation.outcome) {
        (Some(unknown), _) => lines.push(format!(
            "This is for a newcomer on a quiet day, since {unknown}."
        )),
        (None, Ok(offer)) => lines.push(format!(
            "heat {:.1}, and {:.1} for its network",
            offer.pressure.heat, offer.pressure.network_heat
        )),
        (None, Err(_)) => {}
    }
    Ok(lines.join("\n") + "\n")
}

/// The service, and why it does not know the recent traffic, if it does not.
async fn start(source: &Source) -> Result<(Arc<Service>, Option<&'static str>)> {
    let mut config = Config::load(source)?;
    if config.startup.store.redis.is_none() {
        let why = "only the running service knows the recent traffic";
        return Ok((Service::start(config)?, Some(why)));
    }
    let service = Service::start(config)?;
    if service.check_ready().await.is_ok() {
        return Ok((service, None));
    }
    config = Config::load(source)?;
    config.startup.store.redis = None;
    Ok((Service::start(config)?, Some("Redis does not answer")))
}

fn parse_header(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, value) = text
        .split_once(':')
        .ok_or("write it as 'User-Agent: curl/8'")?;
    Ok((name.trim().into(), value.trim().into()))
}

/// Adds what a browser on one of the site's pages would send.
fn with_defaults(mut headers: Vec<(String, String)>, site: &Site) -> Vec<(String, String)> {
    let hostname = site
        .hostnames
        .first()
        .map(ToString::to_string)
        .unwrap_or_default();
    let origin = match hostname.as_str() {
        OPAQUE => hostname,
        _ => format!("https://{}", hostname.replace('*', "www")),
    };
    for (name, value) in [("Origin", origin), ("User-Agent", BROWSER.into())] {
        if !headers
            .iter()
            .any(|header| header.0.eq_ignore_ascii_case(name))
        {
            headers.push((name.into(), value));
        }
    }
    headers.retain(|(_, value)| !value.is_empty());
    headers
}

fn describe(explanation: &Explanation, site: &Site, address: IpAddr) -> Vec<String> {
    let Explanation {
        asn,
        country,
        matches,
        outcome,
    } = explanation;
    let mut facts = vec![format!("address {address}")];
    facts.extend(asn.map(|asn| format!("network {asn}")));
    facts.extend(country.map(|country| format!("country {country}")));
    let mut lines = vec![facts.join(", ")];
    for &rule in &matches.0 {
        let decides = matches
            .deciding()
            .is_some_and(|first| first.name == rule.name);
        let role = if decides {
            "decides"
        } else {
            "is only reported"
        };
        lines.push(format!(
            "rule {} ({}) matches, and {role}",
            rule.name,
            rule.effect.name()
        ));
    }
    if matches.0.is_empty() {
        lines.push("no rule matches".into());
    }
    match outcome {
        Ok(offer) => {
            let (task, why) = (task(&offer.requirement, site), offer.reason.explanation());
            lines.push(format!("gets {task}, because {why}"));
            lines.extend(
                offer
                    .no_puzzle
                    .iter()
                    .map(|other| format!("or else {}", self::task(other, site))),
            );
        }
        Err(refusal) => lines.push(format!("gets {}", refused(refusal))),
    }
    lines
}

fn task(requirement: &Requirement, site: &Site) -> String {
    let work = match requirement.work {
        Some(work) => format!("{:.1} s of work", work.seconds()),
        None => "no work".into(),
    };
    let (kind, distortion) = (site.kind.name(), requirement.distortion.name());
    match requirement.route {
        Route::Puzzle => format!("the puzzle ({kind}, distortion {distortion}) with {work}"),
        Route::Work => format!(
            "the no-puzzle route with {work} and a wait of {} s",
            requirement.wait_seconds
        ),
        Route::Silent | Route::Remembered => format!("a silent challenge with {work}"),
    }
}

fn refused(refusal: &Refusal) -> String {
    match refusal {
        Refusal::Blocked => "403 blocked, because a rule says so".into(),
        Refusal::Denied => "429 rate-limited, because the address is in deny".into(),
        Refusal::RateLimited { seconds } => {
            format!("429 rate-limited for {seconds} s more, because it has asked too often")
        }
        Refusal::OriginNotAllowed { .. } => {
            "403 origin-not-allowed, because the Origin is not among the site's hostnames".into()
        }
        other => format!("refused: {}", other.reason()),
    }
}
