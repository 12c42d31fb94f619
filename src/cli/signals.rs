//! The signals that stop and reload the service.
//!
//! Each is caught from the moment its listener is made, and kept until it is awaited. Before that,
//! SIGHUP would kill the process, and as PID 1 it would ignore the others.

pub use platform::{Reload, Stop};

#[cfg(unix)]
mod platform {
    use std::io;

    use tokio::signal::unix::{Signal, SignalKind, signal};

    pub struct Reload(Signal);

    impl Reload {
        pub fn listen() -> io::Result<Self> {
            signal(SignalKind::hangup()).map(Self)
        }

        pub async fn received(&mut self) {
            self.0.recv().await;
        }
    }

    pub struct Stop(Signal, Signal);

    impl Stop {
        pub fn listen() -> io::Result<Self> {
            Ok(Self(
                signal(SignalKind::terminate())?,
                signal(SignalKind::interrupt())?,
            ))
        }

        pub async fn received(&mut self) {
            tokio::select! {
                _ = self.0.recv() => {}
                _ = self.1.recv() => {}
            }
        }
    }
}

#[cfg(not(unix))]
mod platform {
    use std::io;

    pub struct Reload;

    impl Reload {
        pub fn listen() -> io::Result<Self> {
            Ok(Self)
        }

        pub async fn received(&mut self) {
            std::future::pending().await
        }
    }

    pub struct Stop(tokio::signal::windows::CtrlC);

    impl Stop {
        pub fn listen() -> io::Result<Self> {
            tokio::signal::windows::ctrl_c().map(Self)
        }

        pub async fn received(&mut self) {
            self.0.recv().await;
        }
    }
}
