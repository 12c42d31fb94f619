//! `sudoku-captcha init`

use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::common::{Result, create_private, print};
use super::new_site::{NewSite, SiteArgs};
use crate::config::DEFAULT_FILE;
use crate::secret::Secret;

#[derive(clap::Args)]
#[command(mut_arg("hostnames", |hostnames| hostnames.required(false)))]
pub struct Args {
    /// The file to create, or - for standard output
    #[arg(long, value_name = "FILE", default_value = DEFAULT_FILE)]
    out: PathBuf,
    #[command(flatten)]
    site: SiteArgs,
}

pub fn run(args: Args) -> Result {
    let site = args
        .site
        .names_a_site()
        .then(|| NewSite::new(args.site))
        .transpose()?;
    let config = format!(
        include_str!("templates/starter.txt"),
        console_token = Secret::random().expose(),
        service_key = Secret::random().expose(),
        sites = site
            .as_ref()
            .map_or(include_str!("templates/no-site.txt").into(), with_advice),
    );
    if args.out == Path::new("-") {
        return Ok(io::stdout().write_all(config.as_bytes())?);
    }

    let out = args.out.display();
    create_private(&args.out, &config).map_err(|cause| match cause.kind() {
        ErrorKind::AlreadyExists => format!(
            "{out} exists already. `sudoku-captcha new-site HOSTNAME >> {out}` adds a site to it, and --out names another file"
        ),
        _ => format!("cannot write {out}: {cause}"),
    })?;
    let start = format!("Start the service with: sudoku-captcha --config {out}");
    print(&match site {
        Some(NewSite { hostnames, key, .. }) => [
            format!("Wrote {out}. It holds your back end's secret and the console's token."),
            format!("The site key for {} is {key}.", hostnames.join(", ")),
            start,
        ],
        None => [
            format!("Wrote {out}. It holds the console's token."),
            start,
            "Then open http://127.0.0.1:8081/console, sign in with that token, and make a site."
                .into(),
        ],
    })
}

fn with_advice(site: &NewSite) -> String {
    // The form's keys would stand below [site.gate], where they do not belong.
    let advice = if site.has_gate {
        ""
    } else {
        include_str!("templates/form.txt")
    };
    let more = "# `sudoku-captcha new-site HOSTNAME >> FILE` adds another site below.";
    format!("{}\n{advice}{more}\n", site.block())
}
