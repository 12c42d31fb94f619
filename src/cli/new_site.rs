//! `sudoku-captcha new-site`

use std::io::{self, Write};

use super::Result;
use crate::policy::site::{Hostname, Secret, new_sitekey};

#[derive(clap::Args)]
pub struct Args {
    /// Print environment variables instead of a [[site]] block
    #[arg(long)]
    env: bool,
    #[command(flatten)]
    hostnames: Hostnames,
}

#[derive(clap::Args)]
pub struct Hostnames {
    /// The hostnames of the pages that will show the widget, such as example.com or '*.example.com', or null for pages that have none. A domain is listed both with and without www.
    #[arg(value_name = "HOSTNAME", required = true, value_delimiter = ',', value_parser = parse_hostname)]
    typed: Vec<Option<Hostname>>,
}

/// `None` for what follows the comma in `a.com, b.com`, which the shell splits at the space.
fn parse_hostname(text: &str) -> std::result::Result<Option<Hostname>, String> {
    let name = Some(text.trim()).filter(|name| !name.is_empty());
    name.map(Hostname::parse).transpose()
}

pub fn run(args: Args) -> Result {
    let site = NewSite::new(args.hostnames)?;
    let text = if args.env {
        site.variables()
    } else {
        // The empty line keeps the block apart when it is appended to a file with no last newline.
        format!(
            "\n# Keys of the whole service, such as trusted_proxies, go above the first site.\n\
             # `sudoku-captcha init` writes a complete config that has them.\n{}",
            site.block()
        )
    };
    Ok(io::stdout().write_all(text.as_bytes())?)
}

/// A site with a fresh key and secret.
pub struct NewSite {
    pub key: String,
    secret: Secret,
    pub hostnames: Vec<String>,
}

impl NewSite {
    pub fn new(Hostnames { typed }: Hostnames) -> Result<Self> {
        let typed = Vec::from_iter(typed.into_iter().flatten());
        if typed.is_empty() {
            return Err("name at least one hostname, such as example.com".into());
        }
        let mut hostnames = typed.clone();
        for twin in typed.iter().filter_map(Hostname::www_twin) {
            if !hostnames.iter().any(|listed| listed.matches(&twin)) {
                hostnames.push(Hostname::Exact(twin));
            }
        }
        Ok(Self {
            key: new_sitekey(),
            secret: Secret::random(),
            hostnames: hostnames.iter().map(ToString::to_string).collect(),
        })
    }

    pub fn block(&self) -> String {
        format!(
            include_str!("templates/site.txt"),
            key = self.key,
            secret = self.secret.expose(),
            hostnames = self.hostnames
        )
    }

    fn variables(&self) -> String {
        format!(
            "SUDOKU_CAPTCHA_SITEKEY={}\nSUDOKU_CAPTCHA_SECRET={}\nSUDOKU_CAPTCHA_HOSTNAMES={}\n",
            self.key,
            self.secret.expose(),
            self.hostnames.join(",")
        )
    }
}
