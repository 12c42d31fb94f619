//! A real redis-server, or the program that `REDIS_SERVER` names, on a free port.

use std::fs::{self, File};
use std::net::{TcpListener, UdpSocket};
use std::process::{Child, Command};

use redis::FromRedisValue;
use tempfile::TempDir;

use crate::wait_until;

/// A test that wants persistence asks for it.
const SETTINGS: &str = "save \"\"\nmaxmemory 4gb";

pub struct Redis {
    pub port: u16,
    folder: TempDir,
    flags: &'static [&'static str],
    child: Option<Child>,
}

impl Redis {
    /// `PORT` in the settings stands for the port.
    pub fn start(settings: &str) -> Self {
        Self::start_on(free_port(), settings)
    }

    pub fn start_on(port: u16, settings: &str) -> Self {
        Self::launch(port, &format!("{SETTINGS}\n{settings}"), &[])
    }

    pub fn sentinel(settings: &str) -> Self {
        Self::launch(free_port(), settings, &["--sentinel"])
    }

    fn launch(port: u16, settings: &str, flags: &'static [&'static str]) -> Self {
        let folder = TempDir::new().unwrap();
        let config = format!("bind 127.0.0.1\nport PORT\n{settings}\n");
        let config = config.replace("PORT", &port.to_string());
        fs::write(folder.path().join("redis.conf"), config).unwrap();
        let mut redis = Self {
            port,
            folder,
            flags,
            child: None,
        };
        redis.restart();
        redis
    }

    /// Starts it on its port, and returns once it listens.
    pub fn restart(&mut self) {
        let program = std::env::var("REDIS_SERVER").unwrap_or("redis-server".into());
        let path = self.folder.path().join("log");
        let log = File::create(&path).unwrap();
        let child = Command::new(&program)
            .arg(self.folder.path().join("redis.conf"))
            .args(self.flags)
            .current_dir(&self.folder)
            .stderr(log.try_clone().unwrap())
            .stdout(log)
            .spawn()
            .unwrap_or_else(|error| panic!("cannot run {program}: {error}"));
        let child = self.child.insert(child);
        wait_until("Redis listens", || {
            let has_ended = child.try_wait().unwrap().is_some();
            let log = fs::read_to_string(&path).unwrap();
            assert!(!has_ended, "{program} has ended:\n{log}");
            log.contains("Ready to accept") || log.contains("+monitor")
        });
    }

    pub fn kill(&mut self) {
        if let Some(mut child) = self.child.take() {
            let _ = child.kill();
            let _ = child.wait();
        }
    }

    pub fn pid(&self) -> u32 {
        self.child.as_ref().unwrap().id()
    }

    pub fn signal(&self, name: &str) {
        crate::signal(self.pid(), name);
    }

    pub fn url(&self) -> String {
        format!("redis://127.0.0.1:{}", self.port)
    }

    /// A number from `INFO`.
    pub fn figure(&self, name: &str) -> u64 {
        self.ask::<redis::InfoDict>(&["INFO"]).get(name).unwrap()
    }

    /// Makes every key that expires do so this much sooner, as if the time had passed.
    pub fn age(&self, millis: u64) {
        let script = "for _, key in ipairs(redis.call('KEYS', '*')) do
            local life = redis.call('PTTL', key)
            if life >= 0 then redis.call('PEXPIRE', key, life - ARGV[1]) end
        end";
        self.ask::<()>(&["EVAL", script, "0", &millis.to_string()]);
    }

    pub fn ask<T: FromRedisValue>(&self, words: &[&str]) -> T {
        self.try_ask(words).unwrap()
    }

    pub fn try_ask<T: FromRedisValue>(&self, words: &[&str]) -> redis::RedisResult<T> {
        let mut connection = redis::Client::open(self.url())?.get_connection()?;
        redis::Cmd::new().arg(words).query(&mut connection)
    }
}

/// A port on loopback that stays free, even while its server restarts. The kernel gives out no port this
/// low by itself, and other tests pass it over while this process holds the UDP port of the same number.
pub fn free_port() -> u16 {
    let claim = |port| {
        let claim = UdpSocket::bind(("127.0.0.1", port)).ok()?;
        TcpListener::bind(("127.0.0.1", port)).ok()?;
        std::mem::forget(claim);
        Some(port)
    };
    (11_000..20_000).find_map(claim).expect("a free port")
}

impl Drop for Redis {
    fn drop(&mut self) {
        self.kill();
    }
}
