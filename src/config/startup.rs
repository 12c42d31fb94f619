//! The keys that only a restart can change.

use std::net::SocketAddr;
use std::path::PathBuf;

use tracing::Level;

use super::listen::{listen, socket_address};
use super::reader::Reader;
use super::{console, redis};
use crate::{server, store};

const DEFAULT_MAX_PENDING: usize = 256;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LogFormat {
    Text,
    Json,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Startup {
    pub listen: SocketAddr,
    pub metrics_listen: Option<SocketAddr>,
    pub store: store::Settings,
    /// `None` if the console is off.
    pub console: Option<console::Settings>,
    pub data_dir: Option<PathBuf>,
    pub server: server::Settings,
    /// How many challenges may wait to be drawn.
    pub max_pending: usize,
    pub workers: usize,
    pub demo: bool,
    pub play: bool,
    pub log_format: LogFormat,
    pub log_level: Level,
}

impl Startup {
    pub(super) fn read(top: &mut Reader, is_trial: bool, has_console: bool) -> Self {
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        let demo = top.boolean("demo").unwrap_or(is_trial);
        let formats = [("text", LogFormat::Text), ("json", LogFormat::Json)];
        let levels = [
            ("error", Level::ERROR),
            ("warn", Level::WARN),
            ("info", Level::INFO),
            ("debug", Level::DEBUG),
        ];
        let (listen, metrics_listen) = (listen(top), top.text("metrics_listen", socket_address));
        let store = read_store(top);
        Self {
            listen,
            metrics_listen,
            console: console::read_settings(top, has_console),
            data_dir: console::read_data_dir(top, store.redis.is_some()),
            store,
            max_pending: top
                .integer("max_pending", 1..=1_000_000)
                .unwrap_or(DEFAULT_MAX_PENDING),
            server: read_server(top),
            workers: top.integer("workers", 1..=1024).unwrap_or(cores),
            demo,
            play: top.boolean("play").unwrap_or(demo),
            log_format: top
                .choice("log_format", &formats)
                .unwrap_or(LogFormat::Text),
            log_level: top.choice("log_level", &levels).unwrap_or(Level::INFO),
        }
    }
}

fn read_store(top: &mut Reader) -> store::Settings {
    let default = store::Bounds::default();
    let redis = redis::read(top);
    let max_live = top
        .integer("max_live", 1..=1_000_000_000)
        .unwrap_or(default.max_live);
    let bounds = store::Bounds {
        max_live,
        // An id stands for a solved challenge, so a small `max_live` must not evict ids.
        max_ids: top
            .integer("max_ids", 1..=1_000_000_000)
            .unwrap_or(max_live.max(default.max_ids)),
        max_buckets: top
            .integer("max_meters", 100..=1_000_000_000)
            .unwrap_or(default.max_buckets),
    };
    store::Settings { redis, bounds }
}

fn read_server(top: &mut Reader) -> server::Settings {
    let default = server::Settings::default();
    server::Settings {
        max_connections: top
            .integer("max_connections", 1..=1_000_000)
            .unwrap_or(default.max_connections),
        timeouts: server::Timeouts {
            idle: top
                .duration("idle_timeout", 1)
                .unwrap_or(default.timeouts.idle),
            ..default.timeouts
        },
    }
}
