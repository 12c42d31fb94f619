//! A self-hosted CAPTCHA. Most sites run the `sudoku-captcha` binary; an axum application can
//! instead mount the service in its own router and verify ids in process, through [`Captcha`].

mod captcha;
mod cli;
mod clock;
mod config;
mod digest;
#[cfg(any(test, fuzzing))]
pub mod fuzzing;
mod guard;
mod http;
mod puzzle;
mod render;
mod server;
mod service;
mod store;

pub use captcha::{Captcha, StartError, Verified, VerifyError};
/// The binary's entry point, and no part of the library's interface.
#[doc(hidden)]
pub use cli::main as run_command_line;
