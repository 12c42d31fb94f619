//! Rate limits and the counts behind escalation, as leaky buckets in the store.
//!
//! A challenge is counted when it is issued, as if it would pass. So the cost of the next one does
//! not depend on when, whether or from where the earlier ones are answered.

use std::net::IpAddr;

use super::policy::Pressure;
use super::{Client, Limits, Method};
use crate::clock::{HOUR, Millis};
use crate::digest::Digest;
use crate::site::SiteId;
use crate::store::{self, FillOutcome, Increment, Overflow, Store};

/// Whether a client may have a challenge.
pub enum Admission {
    Granted {
        /// `None` if limits do not apply to this address.
        client: Option<Client>,
        pressure: Pressure,
    },
    RateLimited {
        retry_after: Millis,
    },
    Denied,
}

/// The limits of one site at one moment.
pub struct Guard<'a> {
    pub limits: &'a Limits,
    pub store: &'a dyn Store,
    pub site: SiteId,
    pub now: Millis,
}

/// A kind of leaky bucket, measured in events.
#[derive(Clone, Copy)]
struct Bucket {
    /// Part of the stored key.
    name: &'static str,
    size: u64,
    drain_per_hour: u64,
    overflow: Overflow,
}

impl Guard<'_> {
    /// Counts a request for a challenge against the limits.
    pub async fn admit(&self, address: IpAddr, method: Method) -> store::Result<Admission> {
        let limits = self.limits;
        let is_allowed = limits.allow.contains(address);
        if !is_allowed && limits.deny.contains(address) {
            return Ok(Admission::Denied);
        }
        if is_allowed || !limits.enabled {
            return Ok(Admission::Granted {
                client: None,
                pressure: Pressure::default(),
            });
        }

        let client = Client::from(address);
        let read_only = |increment| Increment {
            amount: 0,
            ..increment
        };
        let passes = read_only(self.pass());
        let no_puzzle_passes = read_only(self.no_puzzle_pass());
        let heat = self.heat(client);
        let increments = [
            &[passes, no_puzzle_passes][..],
            &heat,
            &self.rate_limits(client, method),
        ]
        .concat();
        let levels = match self.store.fill_buckets(&increments, self.now).await? {
            FillOutcome::Accepted(levels) => levels,
            FillOutcome::Rejected { retry_after } => {
                return Ok(Admission::RateLimited { retry_after });
            }
        };

        let fullness = |wanted: &Increment| {
            let mut all = increments.iter().zip(&levels);
            let found = all.find(|(increment, _)| increment.bucket == wanted.bucket);
            found.map_or(0.0, |(_, &level)| level as f64 / wanted.capacity as f64)
        };
        Ok(Admission::Granted {
            client: Some(client),
            pressure: Pressure {
                heat: heat.iter().map(fullness).fold(0.0, f64::max) * f64::from(limits.max_heat),
                passes: fullness(&passes),
                no_puzzle_passes: fullness(&no_puzzle_passes),
            },
        })
    }

    pub async fn count_wrong_answer(&self, client: Client) -> store::Result<()> {
        self.store
            .fill_buckets(&self.heat(client), self.now)
            .await
            .map(drop)
    }

    pub async fn count_pass(&self, method: Method) -> store::Result<()> {
        let mut increments = vec![self.pass()];
        if method == Method::Work {
            increments.push(self.no_puzzle_pass());
        }
        self.store
            .fill_buckets(&increments, self.now)
            .await
            .map(drop)
    }

    fn rate_limits(&self, client: Client, method: Method) -> Vec<Increment> {
        let limits = self.limits;
        let limit = |name, burst, per_hour| {
            self.client_event(Bucket::new(name, burst, per_hour, Overflow::Reject), client)
        };
        let mut increments = limit("challenges", limits.burst, limits.per_hour);
        if method == Method::Work {
            increments.extend(limit(
                "no-puzzle",
                limits.no_puzzle_burst,
                limits.no_puzzle_per_hour,
            ));
        }
        increments
    }

    fn heat(&self, client: Client) -> Vec<Increment> {
        let Limits {
            max_heat,
            cooling_per_hour,
            ..
        } = *self.limits;
        self.client_event(
            Bucket::new("heat", max_heat, cooling_per_hour, Overflow::Clamp),
            client,
        )
    }

    /// One pass by any method. The stored key says `puzzle` all the same.
    fn pass(&self) -> Increment {
        self.event(Bucket::of_passes(self.limits.surge_per_hour), b"puzzle")
    }

    fn no_puzzle_pass(&self) -> Increment {
        self.event(
            Bucket::of_passes(self.limits.no_puzzle_site_per_hour),
            b"work",
        )
    }

    /// One event in the client's bucket and, for IPv6, in the larger bucket of its /48.
    fn client_event(&self, bucket: Bucket, client: Client) -> Vec<Increment> {
        match client {
            Client::V4(address) => vec![self.event(bucket, &address)],
            Client::V6(prefix) => vec![
                self.event(bucket, &prefix),
                self.event(bucket.scaled(self.limits.network_factor), &prefix[..6]),
            ],
        }
    }

    fn event(&self, bucket: Bucket, owner: &[u8]) -> Increment {
        let amount = HOUR.div_ceil(bucket.drain_per_hour);
        Increment {
            // A level counted at another rate would be misread, so the rate is part of the key.
            bucket: Digest::of(bucket.name, &[&self.site.0, owner, &amount.to_be_bytes()]),
            amount,
            capacity: amount * bucket.size,
            overflow: bucket.overflow,
        }
    }
}

impl Bucket {
    fn new(name: &'static str, size: u32, drain_per_hour: u32, overflow: Overflow) -> Self {
        Self {
            name,
            size: size.into(),
            drain_per_hour: drain_per_hour.into(),
            overflow,
        }
    }

    /// A bucket for a site's passes. Its size is one hour at the usual rate.
    fn of_passes(per_hour: u32) -> Self {
        Self::new("passes", per_hour, per_hour, Overflow::Clamp)
    }

    fn scaled(self, factor: u32) -> Self {
        Self {
            size: self.size * u64::from(factor),
            drain_per_hour: self.drain_per_hour * u64::from(factor),
            ..self
        }
    }
}
