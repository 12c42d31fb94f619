//! Limits and escalation, as meters in the store.
//!
//! A challenge is charged in full when it is issued, as if it would pass. So the price of the next
//! one does not depend on when, whether or from where the earlier ones are answered.

use std::net::IpAddr;

use serde::{Deserialize, Serialize};

use super::pressure::{Pressure, progress};
use super::{Ranges, Work};
use crate::clock::{HOUR, Millis};
use crate::digest::{Digest, SiteId};
use crate::store::{self, Charge, Charged, Store};

/// The `[limits]` table. Work and waits are in seconds; docs/configuration.md explains each key.
#[derive(Clone, Debug)]
pub struct Limits {
    pub enabled: bool,
    pub allow: Ranges,
    pub deny: Ranges,
    pub burst: u32,
    pub per_hour: u32,
    pub network_factor: u32,
    pub base_work: f64,
    pub busy_work: f64,
    pub max_work: f64,
    pub calm_heat: u32,
    pub busy_heat: u32,
    pub max_heat: u32,
    pub cooling_per_hour: u32,
    pub surge_per_hour: u32,
    pub surge_work: f64,
    pub no_puzzle_work: f64,
    pub no_puzzle_wait: u32,
    pub no_puzzle_max_wait: u32,
    pub no_puzzle_burst: u32,
    pub no_puzzle_per_hour: u32,
    pub no_puzzle_site_per_hour: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize, utoipa::ToSchema)]
#[serde(rename_all = "lowercase")]
pub enum Method {
    #[default]
    Puzzle,
    Work,
}

impl Method {
    pub fn name(self) -> &'static str {
        match self {
            Self::Puzzle => "puzzle",
            Self::Work => "work",
        }
    }
}

/// An IPv4 address, or an IPv6 /64: what one subscriber gets.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Client {
    V4([u8; 4]),
    V6([u8; 8]),
}

impl From<IpAddr> for Client {
    fn from(address: IpAddr) -> Self {
        match address.to_canonical() {
            IpAddr::V4(v4) => Self::V4(v4.octets()),
            IpAddr::V6(v6) => Self::V6(std::array::from_fn(|index| v6.octets()[index])),
        }
    }
}

/// What a challenge costs the one who asked for it.
#[derive(Debug, PartialEq)]
pub struct Terms {
    pub work: Work,
    /// Seconds before an answer counts.
    pub wait: u32,
    /// Whom the outcome goes to, unless limits do not apply to them.
    pub client: Option<Client>,
    pub escalated: bool,
}

pub enum Demand {
    Granted(Terms),
    Limited { wait: Millis },
    Denied,
}

/// The limits of one site at one moment.
pub struct Guard<'a> {
    pub limits: &'a Limits,
    pub store: &'a dyn Store,
    pub site: SiteId,
    pub now: Millis,
}

/// A site's meters hold an hour of its usual passes. Prices rise between these shares of that.
const SURGE_FROM: f64 = 1.0 / 6.0;
const SURGE_TO: f64 = 1.0 / 2.0;

impl Guard<'_> {
    pub async fn admit(&self, address: IpAddr, method: Method) -> store::Result<Demand> {
        let limits = self.limits;
        let allowed = limits.allow.contains(address);
        if !allowed && limits.deny.contains(address) {
            return Ok(Demand::Denied);
        }
        if allowed || !limits.enabled {
            return Ok(Demand::Granted(self.terms(
                method,
                None,
                Pressure::default(),
            )));
        }
        let client = Client::from(address);
        let read = |charge| Charge { cost: 0, ..charge };
        let mut charges = vec![
            read(self.site_passes(Method::Puzzle)),
            read(self.site_passes(Method::Work)),
        ];
        let heat = self.heat(client);
        charges.extend(&heat);
        charges.extend(self.per_client("challenges", client, limits.burst, limits.per_hour, true));
        if method == Method::Work {
            charges.extend(self.per_client(
                "no-puzzle",
                client,
                limits.no_puzzle_burst,
                limits.no_puzzle_per_hour,
                true,
            ));
        }
        let levels = match self.store.charge(&charges, self.now).await? {
            Charged::Levels(levels) => levels,
            Charged::Refused { wait } => return Ok(Demand::Limited { wait }),
        };
        let mut fullness = levels
            .iter()
            .zip(&charges)
            .map(|(&level, charge)| level as f64 / charge.capacity as f64);
        let mut surge = || progress(fullness.next().unwrap_or(0.0), SURGE_FROM, SURGE_TO);
        let pressure = Pressure {
            surge: surge(),
            no_puzzle_surge: surge(),
            heat: fullness.take(heat.len()).fold(0.0, f64::max) * f64::from(limits.max_heat),
        };
        Ok(Demand::Granted(self.terms(method, Some(client), pressure)))
    }

    pub async fn note_wrong_answer(&self, client: Client) -> store::Result<()> {
        self.store
            .charge(&self.heat(client), self.now)
            .await
            .map(drop)
    }

    pub async fn note_pass(&self, method: Method) -> store::Result<()> {
        let mut charges = vec![self.site_passes(Method::Puzzle)];
        if method == Method::Work {
            charges.push(self.site_passes(Method::Work));
        }
        self.store.charge(&charges, self.now).await.map(drop)
    }

    fn terms(&self, method: Method, client: Option<Client>, pressure: Pressure) -> Terms {
        let (seconds, wait) = pressure.price(self.limits, method);
        let escalated = (seconds, wait) != Pressure::default().price(self.limits, method);
        Terms {
            work: Work::lasting(seconds),
            wait,
            client,
            escalated,
        }
    }

    fn heat(&self, client: Client) -> Vec<Charge> {
        self.per_client(
            "heat",
            client,
            self.limits.max_heat,
            self.limits.cooling_per_hour,
            false,
        )
    }

    /// All of a site's passes for `Puzzle`; for `Work`, those of the no-puzzle route alone.
    fn site_passes(&self, method: Method) -> Charge {
        let per_hour = match method {
            Method::Puzzle => self.limits.surge_per_hour,
            Method::Work => self.limits.no_puzzle_site_per_hour,
        };
        self.one(
            "passes",
            method.name().as_bytes(),
            per_hour.into(),
            per_hour.into(),
            false,
        )
    }

    /// One event on the client's meter and, for IPv6, on the roomier one of its /48.
    fn per_client(
        &self,
        name: &str,
        client: Client,
        size: u32,
        per_hour: u32,
        strict: bool,
    ) -> Vec<Charge> {
        let charge = |prefix: &[u8], factor: u64| {
            self.one(
                name,
                prefix,
                u64::from(size) * factor,
                u64::from(per_hour) * factor,
                strict,
            )
        };
        match client {
            Client::V4(address) => vec![charge(&address, 1)],
            Client::V6(prefix) => vec![
                charge(&prefix, 1),
                charge(&prefix[..6], self.limits.network_factor.into()),
            ],
        }
    }

    /// One event on a meter that holds `size` of them and drains `per_hour`.
    fn one(&self, name: &str, whose: &[u8], size: u64, per_hour: u64, strict: bool) -> Charge {
        let cost = HOUR.div_ceil(per_hour);
        Charge {
            // A level counted at another rate would be misread, so a new rate starts new meters.
            meter: Digest::of(name, &[&self.site.0, whose, &cost.to_be_bytes()]),
            cost,
            capacity: cost * size,
            strict,
        }
    }
}
