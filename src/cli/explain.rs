//! `sudoku-captcha explain`

use std::net::IpAddr;
use std::sync::Arc;

use super::common::{ConfigArg, Result, print, warn};
use crate::app::App;
use crate::config::{Config, Source};
use crate::flow::with_browser_headers;
use crate::policy::Visitor;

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

#[tokio::main(flavor = "current_thread")]
pub async fn run(args: Args) -> Result {
    let (app, why_traffic_is_unknown) = start(&args.config.source()).await?;
    let config = app.config.get();
    warn(&config.warnings)?;
    warn(
        config
            .is_trial
            .then_some("no site is configured, so this explains the trial's"),
    )?;
    let key = args.sitekey.as_deref().unwrap_or_default();
    let site = config.sites.requested(key);
    let site =
        site.ok_or_else(|| format!("no site has the key {key:?}; `check` lists the keys"))?;
    let headers = with_browser_headers(args.header, site);
    let mut lines = vec![format!("site {}, mode {}", site.key, site.mode.name())];
    for (name, value) in &headers {
        lines.push(format!("header {name}: {value}"));
    }
    let visitor = Visitor {
        address: args.address.to_canonical(),
        headers: Box::new(headers),
    };
    let explanation = app.flow.explainer.explain(&config, site, &visitor).await;
    lines.extend(explanation.describe(site, visitor.address));
    match why_traffic_is_unknown {
        Some(why) => lines.push(format!(
            "This is for a newcomer on a quiet day, since {why}."
        )),
        None => lines.extend(explanation.describe_heat()),
    }
    print(&lines)
}

/// The service, and why it does not know the recent traffic, if it does not.
async fn start(source: &Source) -> Result<(Arc<App>, Option<&'static str>)> {
    let load = || {
        let mut config = Config::load(source)?;
        // The console and its file belong to the running service.
        (config.startup.console, config.startup.data_dir) = (None, None);
        Result::Ok(config)
    };
    let app = App::new(load()?, 0)?;
    if app.config.get().startup.store.redis.is_none() {
        let why = "only the running service knows the recent traffic";
        return Ok((app, Some(why)));
    }
    if app.storage.live.ping().await.is_ok() {
        return Ok((app, None));
    }
    let mut config = load()?;
    config.startup.store.redis = None;
    Ok((App::new(config, 0)?, Some("Redis does not answer")))
}

fn parse_header(text: &str) -> std::result::Result<(String, String), &'static str> {
    let (name, value) = text
        .split_once(':')
        .ok_or("write it as 'User-Agent: curl/8'")?;
    Ok((name.trim().into(), value.trim().into()))
}
