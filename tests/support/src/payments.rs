//! Pays for challenges past the first limit.

use ring::pbkdf2::{PBKDF2_HMAC_SHA256, derive};
use serde_json::{Value, json};

use crate::{Connection, Reply};

/// One free challenge, and offers that are quick to pay but cannot be guessed.
pub const CROWDED: &str =
    "limits.burst = 1\nlimits.per_hour = 1\nlimits.crowd_factor = 9\nlimits.busy_work = 0.01";

/// The field `paid` for the offer in this refusal, worked out as the manual describes it.
pub fn payment_for(refusal: &Reply) -> Value {
    let offer = &refusal.json()["error"]["offer"];
    let number = |name| offer["work"][name].as_u64().expect("an offer");
    let iterations = (number("iterations") as u32).try_into().unwrap();
    let seed = offer["work"]["seed"].as_str().unwrap().as_bytes();
    let fits = |salt: String| {
        let mut start = [0; 4];
        derive(
            PBKDF2_HMAC_SHA256,
            iterations,
            salt.as_bytes(),
            seed,
            &mut start,
        );
        u64::from(u32::from_be_bytes(start)) < (1 << 32) / number("difficulty")
    };
    let search = |part| (0..).find(|n| fits(format!("{part}:{n}")));
    let work: Vec<_> = (0..number("parts")).map(search).collect();
    json!({ "offer": offer["id"], "work": work })
}

/// Uses up the first limit, and returns a request that pays for a challenge.
pub fn paid_request(address: &str) -> Value {
    let mut connection = Connection::to(address);
    let mut replies = std::iter::repeat_with(|| connection.post("/challenge", &json!({})));
    let refusal = replies.find(|reply| reply.status != 200).unwrap();
    json!({ "paid": payment_for(&refusal) })
}
