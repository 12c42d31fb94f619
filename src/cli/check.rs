//! `sudoku-captcha check`

use std::io::{self, Write};

use super::{ConfigArg, Result};
use crate::config::{Config, Problems};
use crate::policy::site::Mode;
use crate::render::Pack;

pub fn run(args: ConfigArg) -> Result {
    let source = args.source();
    let config = Config::load(&source)?;
    for warning in &config.warnings {
        if !config.refused.contains(warning) {
            writeln!(io::stderr(), "warning: {warning}")?;
        }
    }
    if !config.refused.is_empty() {
        return Err(Problems(config.refused).into());
    }
    let mut out = io::stdout().lock();
    writeln!(
        out,
        "The config is good. The service would listen on {}.",
        config.startup.listen
    )?;
    if config.is_trial {
        writeln!(
            out,
            "It names no site, so the service would make one up for localhost."
        )?;
        if source.file.is_none() {
            writeln!(out, "No file was read. Name yours with --config.")?;
        }
    } else if config.proxies.trusted.is_empty() {
        writeln!(
            out,
            "It has no trusted_proxies, so behind a proxy all visitors would share one rate limit."
        )?;
    }
    for (name, list) in &config.rules.lists {
        writeln!(out, "list {name}: {} ranges", list.spans().count())?;
        let private = Vec::from_iter(list.private_overlaps().map(|network| network.to_string()));
        if !private.is_empty() {
            writeln!(
                out,
                "  covers loopback or private addresses, in {}",
                private.join(", ")
            )?;
        }
    }
    for site in &config.sites.configured {
        let hostnames: Vec<_> = site.hostnames.iter().map(ToString::to_string).collect();
        writeln!(out, "site {}", site.key)?;
        writeln!(out, "  hostnames: {}", hostnames.join(", "))?;
        writeln!(out, "  secrets: {}", site.secrets.len())?;
        writeln!(
            out,
            "  puzzle: {} of {}, distortion {}",
            site.kind.name(),
            site.symbols.join(", "),
            site.distortion.name()
        )?;
        for (name, pack) in site.symbols.iter().zip(&site.packs) {
            if !Pack::BUILT_IN.contains(&name.as_str()) {
                writeln!(out, "  sheet {name}: {} squares", pack.squares())?;
            }
        }
        match site.mode {
            Mode::Puzzle => writeln!(out, "  mode: puzzle")?,
            Mode::Managed => writeln!(
                out,
                "  mode: managed, with up to {} silent passes an hour",
                site.silent_per_hour
            )?,
        }
        if !site.remember.is_zero() {
            writeln!(out, "  remember: {} s", site.remember.as_secs())?;
        }
        for rule in config.rules.of_site(site.id) {
            writeln!(out, "  rule {}: {}", rule.name, rule.effect.name())?;
        }
    }
    Ok(())
}
