//! `sudoku-captcha init`

use std::fs::File;
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};

use super::common::{Result, print};
use super::new_site::{NewSite, SiteArgs};
use crate::config::DEFAULT_FILE;
use crate::secret::Secret;

#[derive(clap::Args)]
pub struct Args {
    /// The file to create, or - for standard output
    #[arg(long, value_name = "FILE", default_value = DEFAULT_FILE)]
    out: PathBuf,
    #[command(flatten)]
    site: SiteArgs,
}

pub fn run(args: Args) -> Result {
    let site = NewSite::new(args.site)?;
    let config = format!(
        include_str!("templates/starter.txt"),
        console_token = Secret::random().expose(),
        service_key = Secret::random().expose(),
        site = site.block(),
        // These keys would stand below [site.gate], where they do not belong.
        advice = if site.has_gate {
            ""
        } else {
            include_str!("templates/form.txt")
        }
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
    let (hostnames, key) = (site.hostnames.join(", "), site.key);
    print(&[
        format!("Wrote {out}. It holds your back end's secret and the console's token."),
        format!("The site key for {hostnames} is {key}."),
        format!("Start the service with: sudoku-captcha --config {out}"),
    ])
}

/// Never replaces a file, whose secrets would be lost.
fn create_private(path: &Path, text: &str) -> io::Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create_new(true).open(path)?;
    file.write_all(text.as_bytes())
}
