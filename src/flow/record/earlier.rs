//! Reads versions 1 and 2. Version 2 is version 1 with more fields at its end.

use postcard::{Result, from_bytes, take_from_bytes};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use super::types::{Asker, Challenge, Pass, ReceiptRecord, Skip};
use crate::clock::Millis;
use crate::policy::address::Client;

/// A receipt's deadline and passes.
type Receipt2 = (Millis, u8);

#[derive(Deserialize)]
enum Skip2 {
    Calm { _slot: Millis },
    ByRule,
    Remembered(Receipt2),
}

pub fn challenge(version: u8, bytes: &[u8]) -> Result<Challenge> {
    let ((site, issued, kind_label, expected, work, asker, context), rest) =
        take_from_bytes(bytes)?;
    let (skip, rules, is_later_try): (Option<Skip2>, _, _) = added(version, rest)?;
    Ok(Challenge {
        site,
        issued,
        kind_label,
        expected,
        work,
        // These versions kept the asker only where limits applied, and of IPv6 only the /64.
        is_limited: Option::is_some(&asker),
        asker: asker.map(|client: Client| Asker::Plain(client.first_address())),
        context,
        skip: skip.map(|skip| match skip {
            // A calm challenge took its slot of `silent_per_hour` at issue, so it needs no other.
            Skip2::Calm { .. } | Skip2::ByRule => Skip::ByRule,
            Skip2::Remembered(spent) => Skip::Remembered(upgrade(spent)),
        }),
        rules,
        is_later_try,
    })
}

pub fn pass(version: u8, bytes: &[u8]) -> Result<Pass> {
    let ((solved, method, context), rest) = take_from_bytes(bytes)?;
    Ok(Pass {
        solved,
        method,
        context,
        rules: added(version, rest)?,
        first_method: None,
        network: None,
    })
}

pub fn receipt(bytes: &[u8]) -> Result<ReceiptRecord> {
    from_bytes(bytes).map(upgrade)
}

fn upgrade((deadline, passes): Receipt2) -> ReceiptRecord {
    ReceiptRecord {
        deadline,
        passes,
        network: None,
        first_method: None,
    }
}

/// The fields that version 2 added.
fn added<T: DeserializeOwned + Default>(version: u8, rest: &[u8]) -> Result<T> {
    match version {
        1 => Ok(T::default()),
        _ => from_bytes(rest),
    }
}
