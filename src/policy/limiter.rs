//! Rate limits and the counts behind escalation, as leaky buckets in the store.
//!
//! A challenge is counted when it is issued, as if it would pass. So the cost of the next one does
//! not depend on when, whether or from where the earlier ones are answered.

use std::net::IpAddr;

use super::address::Client;
use super::pressure::SURGE_RANGE;
use super::{HashKey, Limits, PassMethod, Pressure};
use crate::clock::{HOUR, Millis};
use crate::digest::Digest;
use crate::site_id::SiteId;
use crate::store::{self, BucketOwner, FillOutcome, Increment, Overflow, Store};

/// The result of counting a request against the limits.
pub enum Counted {
    /// With the pressure before this request.
    Within(Pressure),
    /// The request would exceed a limit, and was not counted.
    Over { retry_after: Millis },
}

/// The limits of one site at one moment.
pub struct Limiter<'a> {
    pub limits: &'a Limits,
    pub store: &'a dyn Store,
    pub key: HashKey,
    pub site: SiteId,
    /// How many visitors the client stands for.
    pub people: u32,
    pub now: Millis,
}

/// The buckets behind the fields of [`Pressure`], in their order.
type PressureBuckets = [Increment; 4];

/// A kind of leaky bucket, measured in events.
#[derive(Clone, Copy)]
struct Bucket {
    /// Part of the stored key.
    name: &'static str,
    size: u64,
    drain_per_hour: u64,
    overflow: Overflow,
    owner: BucketOwner,
}

impl Limiter<'_> {
    /// Counts a request for a challenge against the limits.
    pub async fn count(&self, address: IpAddr, method: PassMethod) -> store::Result<Counted> {
        self.count_with(address, method, |_| ()).await
    }

    /// Counts a request only if its client, its network and the site are all calm. That is one step,
    /// so requests that race cannot all be calm.
    pub async fn count_if_calm(&self, address: IpAddr) -> store::Result<Counted> {
        let Limits {
            calm_heat,
            max_heat,
            ..
        } = *self.limits;
        let reject_unless_calm = |buckets: &mut PressureBuckets| {
            let [heat, network_heat, passes, _] = buckets;
            for heat in [heat, network_heat] {
                let calm = heat.capacity / u64::from(max_heat) * u64::from(calm_heat);
                (heat.capacity, heat.overflow) = (calm + heat.amount, Overflow::Reject);
            }
            let calm = passes.capacity as f64 * SURGE_RANGE.0;
            (passes.capacity, passes.overflow) = (calm as Millis, Overflow::Reject);
        };
        self.count_with(address, PassMethod::Silent, reject_unless_calm)
            .await
    }

    /// The pressure, and how long the client must wait if it is at its limit. Counts nothing.
    pub async fn read(&self, address: IpAddr) -> store::Result<(Pressure, Millis)> {
        if !self.limits.apply_to(address) {
            return Ok(Default::default());
        }
        let client = Client::from(address);
        let (buckets, limits) = (
            self.pressure_buckets(client),
            self.rate_limits(client, PassMethod::Silent),
        );
        let reads = Vec::from_iter(buckets.iter().chain(&limits).copied().map(read_only));
        Ok(match self.store.fill_buckets(&reads, self.now).await? {
            FillOutcome::Accepted(levels) => {
                let waits = limits.iter().zip(levels.iter().skip(buckets.len()));
                let waits = waits
                    .map(|(limit, level)| (level + limit.amount).saturating_sub(limit.capacity));
                (self.pressure(&buckets, &levels), waits.max().unwrap_or(0))
            }
            FillOutcome::Rejected { retry_after } => (Pressure::default(), retry_after),
        })
    }

    pub async fn count_wrong_answer(&self, client: Client) -> store::Result<()> {
        self.store
            .fill_buckets(&self.heat(client), self.now)
            .await
            .map(drop)
    }

    pub async fn count_pass(&self, method: PassMethod) -> store::Result<()> {
        let mut increments = vec![self.pass()];
        if method == PassMethod::Work {
            increments.push(self.no_puzzle_pass());
        }
        self.store
            .fill_buckets(&increments, self.now)
            .await
            .map(drop)
    }

    async fn count_with(
        &self,
        address: IpAddr,
        method: PassMethod,
        tighten: impl FnOnce(&mut PressureBuckets),
    ) -> store::Result<Counted> {
        if !self.limits.apply_to(address) {
            return Ok(Counted::Within(Pressure::default()));
        }
        let client = Client::from(address);
        let buckets = self.pressure_buckets(client);
        let mut tightened = buckets;
        tighten(&mut tightened);
        let increments = [&tightened[..], &self.rate_limits(client, method)].concat();
        Ok(
            match self.store.fill_buckets(&increments, self.now).await? {
                FillOutcome::Accepted(levels) => Counted::Within(self.pressure(&buckets, &levels)),
                FillOutcome::Rejected { retry_after } => Counted::Over { retry_after },
            },
        )
    }

    fn pressure_buckets(&self, client: Client) -> PressureBuckets {
        let [heat, network_heat] = self.heat(client);
        [
            heat,
            network_heat,
            read_only(self.pass()),
            read_only(self.no_puzzle_pass()),
        ]
    }

    /// `levels` starts with those of `buckets`.
    fn pressure(&self, buckets: &PressureBuckets, levels: &[Millis]) -> Pressure {
        // Multiplied first, so that a whole heat comes out whole.
        let scaled = |index: usize, full: u32| {
            let level = levels.get(index).copied().unwrap_or(0);
            level as f64 * f64::from(full) / buckets[index].capacity as f64
        };
        Pressure {
            heat: scaled(0, self.limits.max_heat),
            network_heat: scaled(1, self.limits.max_heat),
            passes: scaled(2, 1),
            no_puzzle_passes: scaled(3, 1),
        }
    }

    fn rate_limits(&self, client: Client, method: PassMethod) -> Vec<Increment> {
        let limits = self.limits;
        let limit = |name, burst, per_hour| {
            let bucket = Bucket::new(name, burst, per_hour, Overflow::Reject);
            let [own, network] = self.client_event(bucket, client);
            match client {
                // A /24 is many subscribers, so it is never refused. A /48 may be a single one.
                Client::V4(_) => vec![own],
                Client::V6(_) => vec![own, network],
            }
        };
        let mut increments = limit("challenges", limits.burst, limits.per_hour);
        if method == PassMethod::Work {
            increments.extend(limit(
                "no-puzzle",
                limits.no_puzzle_burst,
                limits.no_puzzle_per_hour,
            ));
        }
        increments
    }

    fn heat(&self, client: Client) -> [Increment; 2] {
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

    /// One pass by any method. The bucket's stored name says `puzzle` for all of them.
    fn pass(&self) -> Increment {
        self.event(Bucket::of_passes(self.limits.surge_per_hour), b"puzzle")
    }

    fn no_puzzle_pass(&self) -> Increment {
        self.event(
            Bucket::of_passes(self.limits.no_puzzle_site_per_hour),
            b"work",
        )
    }

    /// One event in the client's bucket, and one in the larger bucket of its /24 or /48.
    fn client_event(&self, bucket: Bucket, client: Client) -> [Increment; 2] {
        let (own, network) = match &client {
            Client::V4(address) => (&address[..], &address[..3]),
            Client::V6(prefix) => (&prefix[..], &prefix[..6]),
        };
        let larger = bucket.scaled(self.limits.network_factor.max(self.people));
        [
            self.event(bucket.scaled(self.people), own),
            self.event(larger, network),
        ]
    }

    fn event(&self, bucket: Bucket, owner: &[u8]) -> Increment {
        let amount = HOUR.div_ceil(bucket.drain_per_hour);
        // A level counted at another rate would be misread, so the rate is part of the name.
        let parts = [&self.site.0, owner, &amount.to_be_bytes()];
        Increment {
            bucket: match bucket.owner {
                BucketOwner::Client => self.key.digest(bucket.name, &parts),
                BucketOwner::Site => Digest::of(bucket.name, &parts),
            },
            amount,
            capacity: amount * bucket.size,
            overflow: bucket.overflow,
            owner: bucket.owner,
        }
    }
}

fn read_only(increment: Increment) -> Increment {
    Increment {
        amount: 0,
        ..increment
    }
}

impl Bucket {
    fn new(name: &'static str, size: u32, drain_per_hour: u32, overflow: Overflow) -> Self {
        Self {
            name,
            size: size.into(),
            drain_per_hour: drain_per_hour.into(),
            overflow,
            owner: BucketOwner::Client,
        }
    }

    /// A bucket for a site's passes. The size is one hour at the usual rate.
    fn of_passes(per_hour: u32) -> Self {
        Self {
            owner: BucketOwner::Site,
            ..Self::new("passes", per_hour, per_hour, Overflow::Clamp)
        }
    }

    fn scaled(self, factor: u32) -> Self {
        Self {
            size: self.size * u64::from(factor),
            drain_per_hour: self.drain_per_hour * u64::from(factor),
            ..self
        }
    }
}
