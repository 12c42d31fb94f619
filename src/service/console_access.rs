//! The limit on wrong tokens for the console, for each client across all replicas.

use std::net::IpAddr;

use super::Service;
use crate::clock::{Millis, SECOND};
use crate::digest::Digest;
use crate::policy::address::{Client, Network};
use crate::store::{BucketOwner, FillOutcome, Increment, Overflow};

const BURST: u64 = 10;
/// After the burst, one more is allowed this often.
const INTERVAL: Millis = 30 * SECOND;

impl Service {
    /// Past the limit, returns the seconds until it eases.
    pub async fn count_wrong_token(&self, address: IpAddr) -> Option<u64> {
        let client = Client::from(address).first_address().to_string();
        let increment = Increment {
            bucket: Digest::of("console", &[client.as_bytes()]),
            amount: INTERVAL,
            capacity: BURST * INTERVAL,
            overflow: Overflow::Reject,
            owner: BucketOwner::Client,
        };
        match self
            .store
            .fill_buckets(&[increment], self.clock.now())
            .await
        {
            Ok(FillOutcome::Rejected { retry_after }) => Some(retry_after.div_ceil(SECOND)),
            // The token is refused all the same if the store is down.
            Ok(FillOutcome::Accepted(_)) | Err(_) => {
                self.telemetry.wrong_token(Network::from(address));
                None
            }
        }
    }
}
