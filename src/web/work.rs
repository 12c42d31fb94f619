//! Proof of work, as a reply asks for it.

use serde::Serialize;
use utoipa::ToSchema;

use crate::policy::{Offer, Work};

#[derive(Debug, Serialize, ToSchema)]
pub struct WorkReply {
    #[schema(example = "pbkdf2-sha256")]
    algorithm: &'static str,
    seed: String,
    iterations: u32,
    parts: u32,
    difficulty: u32,
}

impl WorkReply {
    pub fn new(work: Work, seed: String) -> Self {
        Self {
            algorithm: "pbkdf2-sha256",
            seed,
            iterations: work.iterations.get(),
            parts: work.parts,
            difficulty: work.difficulty,
        }
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct OfferReply {
    /// For `paid.offer` in the next request.
    id: String,
    /// Seconds.
    #[schema(value_type = u32)]
    expires_in: u64,
    work: WorkReply,
    /// Whether the site offers `"method": "work"`.
    no_puzzle: bool,
}

impl From<Offer> for OfferReply {
    fn from(offer: Offer) -> Self {
        Self {
            id: format!("{:032x}", offer.id),
            expires_in: offer.expires_in.as_secs(),
            work: WorkReply::new(offer.work, offer.seed.to_string()),
            no_puzzle: offer.offers_no_puzzle,
        }
    }
}
