//! What all commands share.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::PathBuf;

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
