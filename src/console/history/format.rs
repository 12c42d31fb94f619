//! The stored form of tallies, days and events: MessagePack, in which a struct is an array of known length.
//!
//! To add a figure, append a field with a default to its struct, and raise [`VERSION`] so that an
//! older replica leaves the document alone. Earlier documents then need no reader of their own.

use std::collections::{BTreeMap, HashMap};

use serde::Serialize;
use serde::de::DeserializeOwned;

use super::day::Day;
use super::events::Events;
use super::tally::Tally;
use crate::clock::Millis;
use crate::policy::PassMethod;
use crate::policy::address::{Asn, Country, Location, Network};
use crate::site_id::SiteId;
use crate::store::Versioned;
use crate::telemetry::Reference;

const VERSION: u8 = 2;

// Version 1 is postcard, which stores no struct's length. These tuples are the structs as they were then.
type CountsV1 = [u64; 5];
type TopV1<K> = (HashMap<K, (CountsV1, u64)>, u64);
type FiguresV1 = (
    CountsV1,
    BTreeMap<PassMethod, CountsV1>,
    TopV1<String>,
    TopV1<SiteId>,
    BTreeMap<(String, String), u64>,
    BTreeMap<(String, String), u64>,
    TopV1<(SiteId, String)>,
    u64,
    u64,
    (BTreeMap<Millis, u64>,),
);
type TallyV1 = (FiguresV1, (TopV1<Network>, TopV1<Asn>, TopV1<Country>));
type EventV1 = (
    Reference,
    Millis,
    Option<SiteId>,
    String,
    String,
    Option<String>,
    Option<Location>,
    Option<String>,
);

macro_rules! stored {
    ($name:ty $(, $version_1:ty)?) => {
        impl Versioned for $name {
            const VERSION: u8 = VERSION;

            fn read_earlier(version: u8, bytes: &[u8]) -> Option<Self> {
                match version {
                    0 => None,
                    $(1 => Self::read_current(&from_postcard::<$version_1>(bytes)?),)?
                    _ => Self::read_current(bytes),
                }
            }

            fn read_current(bytes: &[u8]) -> Option<Self> {
                rmp_serde::from_slice(bytes).ok()
            }

            fn to_bytes(&self) -> Vec<u8> {
                let mut bytes = vec![VERSION];
                rmp_serde::encode::write(&mut bytes, self).expect("a vector takes any write");
                bytes
            }
        }
    };
}

stored!(Tally, TallyV1);
stored!(Day);
stored!(Events, Vec<EventV1>);

/// The same value as MessagePack.
fn from_postcard<T: Serialize + DeserializeOwned>(bytes: &[u8]) -> Option<Vec<u8>> {
    rmp_serde::to_vec(&postcard::from_bytes::<T>(bytes).ok()?).ok()
}
