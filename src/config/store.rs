//! The key `store` and the table `[redis]`.
//!
//! A URL may hold a password, also where a typing error has put it, so no problem quotes one.

use std::fmt;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use url::{Host, Url};

use super::Secret;
use super::reader::Reader;
use super::source::read_text;
use super::tls::Tls;

const REDIS_PORT: u16 = 6379;
const SENTINEL_PORT: u16 = 26379;
/// A request makes up to three calls, and must have its reply within 2 s.
const TIMEOUT_SECONDS: f64 = 0.6;
const FORM: &str = "write \"memory\" or redis://[USER:PASSWORD@]HOST[:PORT][/DATABASE], with rediss:// for TLS. \
                    A password with punctuation must be percent-encoded, or go into redis.password";

#[derive(Clone, Debug, PartialEq)]
pub struct Redis {
    pub server: Server,
    pub login: Login,
    pub database: u32,
    pub tls: Option<Tls>,
    pub prefix: String,
    /// For one call.
    pub timeout: Duration,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Server {
    At(Address),
    Watched(Sentinels),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Sentinels {
    pub master_name: String,
    pub addresses: Vec<Address>,
    pub login: Login,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Address {
    pub host: String,
    pub port: u16,
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self { host, port } if host.contains(':') => write!(f, "[{host}]:{port}"),
            Self { host, port } => write!(f, "{host}:{port}"),
        }
    }
}

/// The name is a secret too: `redis://PASSWORD@host` is a common slip.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Login {
    pub username: Option<Secret>,
    pub password: Option<Secret>,
}

/// What the URL says.
struct Location {
    is_tls: bool,
    host: String,
    port: Option<u16>,
    login: Login,
    database: u32,
}

/// `None` means the memory store.
pub fn read(top: &mut Reader) -> Option<Redis> {
    let is_chosen = top.has("store");
    let location = top.text("store", parse_location).flatten();
    let mut table = top.table("redis");
    let is_tls = location.as_ref().map(|location| location.is_tls);
    let tls = Tls::read(&mut table, is_tls);
    let password = read_password(&mut table, "password", "password_file");
    let prefix = table.text("prefix", parse_prefix);
    let timeout = table.seconds("timeout", 0.01..=60.0);
    let addresses = table.list("sentinels", parse_sentinel).unwrap_or_default();
    let sentinel_login = Login {
        username: table.text("sentinel_username", parse_secret),
        password: read_password(&mut table, "sentinel_password", "sentinel_password_file"),
    };
    if sentinel_login.username.is_some() && sentinel_login.password.is_none() {
        table.refuse::<()>("sentinel_username", "needs sentinel_password as well");
    }
    table.finish();
    if !is_chosen && (password.is_some() || prefix.is_some() || !addresses.is_empty()) {
        top.refuse::<()>(
            "store",
            "is missing, so the [redis] keys would have no effect; set it to a redis:// URL or to \"memory\"",
        );
    }

    let mut location = location?;
    location.login.password = password.or(location.login.password);
    if location.login.username.is_some() && location.login.password.is_none() {
        return top.refuse(
            "store",
            "has a user name but no password; a password alone goes after a colon, as in redis://:PASSWORD@HOST",
        );
    }
    let server = match location.port {
        port if addresses.is_empty() => Server::At(Address {
            host: location.host,
            port: port.unwrap_or(REDIS_PORT),
        }),
        None => Server::Watched(Sentinels {
            master_name: location.host,
            addresses,
            login: sentinel_login,
        }),
        Some(_) => {
            return top.refuse(
                "store",
                "with redis.sentinels, it names the master and has no port, as in redis://mymaster",
            );
        }
    };
    Some(Redis {
        server,
        login: location.login,
        database: location.database,
        tls,
        prefix: prefix.unwrap_or_else(|| "sudoku-captcha:".into()),
        timeout: Duration::from_secs_f64(timeout.unwrap_or(TIMEOUT_SECONDS)),
    })
}

fn parse_location(text: &str) -> Result<Option<Location>, String> {
    if text.eq_ignore_ascii_case("memory") {
        return Ok(None);
    }
    let bad = |problem: &str| format!("{problem}; {FORM}");
    let url = Url::parse(text).map_err(|_| bad("is not a URL"))?;
    let is_tls = match url.scheme() {
        "redis" | "valkey" => false,
        "rediss" | "valkeys" => true,
        _ => return Err(bad("is not a Redis URL")),
    };
    if url.query().is_some() || url.fragment().is_some() {
        return Err(bad("takes no ? or #"));
    }
    let decode = |part: &str| match percent_decode_str(part).decode_utf8() {
        Ok(text) => Ok((!text.is_empty()).then(|| Secret::new(&text))),
        Err(_) => Err(bad("has a user name or password that is not UTF-8")),
    };
    Ok(Some(Location {
        is_tls,
        host: host_of(&url).ok_or_else(|| bad("names no host"))?,
        port: url.port(),
        login: Login {
            username: decode(url.username())?,
            password: decode(url.password().unwrap_or_default())?,
        },
        database: match url.path().trim_matches('/') {
            "" => 0,
            path => path
                .parse()
                .map_err(|_| bad("has a path that is no database number"))?,
        },
    }))
}

fn parse_sentinel(text: &str) -> Result<Address, String> {
    let address = || {
        let url = Url::parse(&format!("redis://{text}")).ok()?;
        Some(Address {
            host: host_of(&url).filter(|_| !text.contains(['@', '/', '?', '#']))?,
            port: url.port().unwrap_or(SENTINEL_PORT),
        })
    };
    address().ok_or_else(|| "write each as HOST or HOST:PORT, such as \"10.0.0.1:26379\"".into())
}

fn host_of(url: &Url) -> Option<String> {
    match url.host()? {
        Host::Ipv6(without_brackets) => Some(without_brackets.to_string()),
        host => Some(host.to_string()).filter(|host| !host.is_empty()),
    }
}

fn parse_prefix(text: &str) -> Result<String, String> {
    let fits = text.len() <= 100 && text.bytes().all(|byte| byte.is_ascii_graphic());
    fits.then(|| text.into())
        .ok_or_else(|| "must be at most 100 ASCII characters, with no spaces".into())
}

fn parse_secret(text: &str) -> Result<Secret, String> {
    match text {
        "" => Err("is empty".into()),
        _ if text.contains(char::is_control) => Err("must be one line of text".into()),
        _ => Ok(Secret::new(text)),
    }
}

fn read_password(table: &mut Reader, key: &'static str, file_key: &'static str) -> Option<Secret> {
    // One from the environment replaces the file's, whichever key gave it.
    if table.has_variable(key) || table.has_variable(file_key) {
        table.overrule(key);
        table.overrule(file_key);
    }
    if table.has(key) && table.has(file_key) {
        table.refuse::<()>(key, format!("set this or {file_key}, not both"));
    }
    let folder = table.folder(file_key);
    let from_file = table.text(file_key, |path| {
        parse_secret(read_text(&folder.join(path))?.trim())
            .map_err(|problem| format!("{path} {problem}"))
    });
    table.text(key, parse_secret).or(from_file)
}

#[cfg(test)]
mod tests;
