//! `sudoku-captcha health`. The container has no curl.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::time::Duration;

use super::{Result, serve};
use crate::config::Config;

const TIMEOUT: Duration = Duration::from_secs(3);

pub fn run(args: serve::Args) -> Result {
    let address = serve::reachable(Config::listen_address(&args.source())?);
    let ask = || {
        let mut stream = TcpStream::connect_timeout(&address, TIMEOUT)?;
        stream.set_read_timeout(Some(TIMEOUT))?;
        stream.write_all(b"GET /healthz HTTP/1.0\r\n\r\n")?;
        let mut reply = String::new();
        stream.take(4096).read_to_string(&mut reply).map(|_| reply)
    };
    let reply = ask().map_err(|error| format!("no answer from {address}: {error}"))?;
    let status_line = reply.lines().next().unwrap_or_default();
    match status_line.split(' ').nth(1) {
        Some("200") => Ok(writeln!(io::stdout(), "ok")?),
        _ => Err(format!("{address} answered {status_line:?}").into()),
    }
}
