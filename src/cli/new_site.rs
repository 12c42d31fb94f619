//! `sudoku-captcha new-site`

use std::io::{self, Write};

use super::Result;
use crate::policy::site::{Hostname, Vendor};
use crate::secret::Secret;

#[derive(clap::Args)]
pub struct Args {
    /// Print environment variables instead of a [[site]] block
    #[arg(long, conflicts_with = "gate")]
    env: bool,
    #[command(flatten)]
    site: SiteArgs,
}

#[derive(clap::Args)]
pub struct SiteArgs {
    /// Whose shape the key and the secret have, for client libraries that check it
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    vendor: Vendor,
    /// Write a managed site with a gate, for an application behind a reverse proxy
    #[arg(long)]
    gate: bool,
    /// The hostnames of the pages that will show the widget, such as example.com or '*.example.com', or null for pages that have none. A domain is listed both with and without www.
    #[arg(value_name = "HOSTNAME", required = true, value_delimiter = ',')]
    hostnames: Vec<String>,
}

impl SiteArgs {
    pub fn names_a_site(&self) -> bool {
        self.gate || !self.hostnames.is_empty()
    }
}

pub fn run(args: Args) -> Result {
    let site = NewSite::new(args.site)?;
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
    pub has_gate: bool,
}

impl NewSite {
    pub fn new(args: SiteArgs) -> Result<Self> {
        // `a.com, b.com` leaves an empty name after the comma.
        let names = args.hostnames.iter().map(|name| name.trim());
        let typed = names.filter(|name| !name.is_empty()).map(Hostname::parse);
        let typed = typed.collect::<std::result::Result<Vec<_>, _>>()?;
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
            key: args.vendor.new_sitekey(),
            secret: args.vendor.new_secret(),
            hostnames: hostnames.iter().map(ToString::to_string).collect(),
            has_gate: args.gate,
        })
    }

    pub fn block(&self) -> String {
        let (key, secret, hostnames) = (&self.key, self.secret.expose(), &self.hostnames);
        match self.has_gate {
            true => format!(
                include_str!("templates/gate.txt"),
                key = key,
                secret = secret,
                hostnames = hostnames
            ),
            false => format!(
                include_str!("templates/site.txt"),
                key = key,
                secret = secret,
                hostnames = hostnames
            ),
        }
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
