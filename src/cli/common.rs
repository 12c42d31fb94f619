//! What all commands share.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use crate::config::Source;

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Unlike `println!`, this does not panic when the reader of the output has gone.
pub fn print(lines: &[String]) -> Result {
    Ok(writeln!(io::stdout(), "{}", lines.join("\n"))?)
}

pub fn warn(warnings: impl IntoIterator<Item: Display>) -> Result {
    for warning in warnings {
        writeln!(io::stderr(), "warning: {warning}")?;
    }
    Ok(())
}

/// Such as "1 site" or "2 sites".
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Never replaces a file, whose secrets would be lost.
pub fn create_private(path: &Path, text: &str) -> io::Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let mut file = options.write(true).create_new(true).open(path)?;
    file.write_all(text.as_bytes())?;
    file.sync_all()
}

#[derive(clap::Args)]
pub struct ConfigArg {
    /// A TOML config file [env: SUDOKU_CAPTCHA_CONFIG] [default: captcha.toml, if it exists]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl ConfigArg {
    pub fn source(&self) -> Source {
        Source::of_process(self.config.clone())
    }
}
