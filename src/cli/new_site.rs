//! `sudoku-captcha new-site`

use std::io::{self, Write};

use super::Result;
use crate::site::{Hostname, Secret, new_sitekey};

const REMEMBER: &str = "\
# For this many seconds after a puzzle, that tab passes up to five more times without one. The widget
# keeps a receipt in sessionStorage for this. Remove the key, and it stores nothing.
remember = 600";

#[derive(clap::Args)]
pub struct Args {
    /// Print environment variables instead of a [[site]] block
    #[arg(long)]
    env: bool,
    /// The hostnames of the pages that will show the widget, such as example.com or '*.example.com', or null for pages that have none
    #[arg(value_name = "HOSTNAME", required = true, value_delimiter = ',', value_parser = Hostname::parse)]
    hostnames: Vec<Hostname>,
}

pub fn run(args: Args) -> Result {
    let (key, secret) = (new_sitekey(), Secret::random());
    let secret = secret.expose();
    let hostnames: Vec<_> = args.hostnames.iter().map(ToString::to_string).collect();
    let text = if args.env {
        let hostnames = hostnames.join(",");
        format!(
            "SUDOKU_CAPTCHA_SITEKEY={key}\nSUDOKU_CAPTCHA_SECRET={secret}\nSUDOKU_CAPTCHA_HOSTNAMES={hostnames}"
        )
    } else {
        // The empty line keeps the block apart when it is appended to a file with no last newline.
        format!(
            "\n[[site]]\nkey = {key:?}\nsecrets = [{secret:?}]\nhostnames = {hostnames:?}\n{REMEMBER}"
        )
    };
    Ok(writeln!(io::stdout(), "{text}")?)
}
