//! What all commands share.

use std::path::PathBuf;

use crate::config::Source;

pub type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

#[derive(clap::Args, Clone)]
pub struct ConfigArg {
    /// A TOML config file [env: SUDOKU_CAPTCHA_CONFIG]
    #[arg(long, value_name = "FILE")]
    config: Option<PathBuf>,
}

impl ConfigArg {
    pub fn source(self) -> Source {
        Source::of_process(self.config)
    }
}
