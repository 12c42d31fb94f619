//! `sudoku-captcha new-site`

use std::io::{self, Write};

use super::Result;
use crate::policy::site::{Hostname, Vendor};
use crate::secret::Secret;

#[derive(clap::Args)]
pub struct Args {
    /// Print environment variables instead of a [[site]] block
    #[arg(long)]
    env: bool,
    #[command(flatten)]
    site: SiteArgs,
}

#[derive(clap::Args)]
pub struct SiteArgs {
    /// Whose shape the key and the secret have, for client libraries that check it
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    vendor: Vendor,
    /// The hostnames of the pages that will show the widget, such as example.com or '*.example.com', or null for pages that have none. A domain is listed both with and without www.
    #[arg(value_name = "HOSTNAME", required = true, value_delimiter = ',')]
    hostnames: Vec<String>,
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
