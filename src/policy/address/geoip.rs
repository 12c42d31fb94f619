//! The network (ASN) and the country of an address, from MaxMind DB files.

use std::collections::HashMap;
use std::fmt;
use std::net::IpAddr;
use std::sync::OnceLock;

use maxminddb::PathElement::Key;
use maxminddb::{LookupResult, PathElement, Reader, WithinOptions};
use serde::{Deserialize, Serialize};

use super::Network;

/// Where the makers' records keep each value, in the order of preference.
const ASN_PATHS: [&[PathElement]; 3] = [
    &[Key("autonomous_system_number")],
    &[Key("asn")],
    &[Key("traits"), Key("autonomous_system_number")],
];
const PROVIDER_PATHS: [&[PathElement]; 4] = [
    &[Key("autonomous_system_organization")],
    &[Key("as_name")],
    &[Key("name")],
    &[Key("traits"), Key("autonomous_system_organization")],
];
const COUNTRY_PATHS: [&[PathElement]; 4] = [
    &[Key("country"), Key("iso_code")],
    &[Key("country_code")],
    &[Key("country")],
    &[Key("registered_country"), Key("iso_code")],
];

/// This many of a database's networks are read to learn what it holds.
const SAMPLED_NETWORKS: usize = 10_000;

type Record<'a> = LookupResult<'a, Vec<u8>>;

/// The number of an autonomous system.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Asn(u32);

impl Asn {
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.to_ascii_uppercase();
        let number = text.strip_prefix("AS").unwrap_or(&text);
        number.trim().parse().ok().map(Self)
    }

    fn of(record: &Record) -> Option<Self> {
        ASN_PATHS.iter().find_map(|path| {
            let number = field(record, path).map(Self);
            number.or_else(|| Self::parse(field(record, path)?))
        })
    }
}

impl fmt::Display for Asn {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "AS{}", self.0)
    }
}

/// A two-letter code of ISO 3166.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Country([u8; 2]);

impl Country {
    pub fn parse(text: &str) -> Option<Self> {
        let letters: [u8; 2] = text.as_bytes().try_into().ok()?;
        let is_code = letters.iter().all(u8::is_ascii_alphabetic);
        is_code.then(|| Self(letters.map(|letter| letter.to_ascii_uppercase())))
    }

    fn of(record: &Record) -> Option<Self> {
        COUNTRY_PATHS
            .iter()
            .find_map(|path| Self::parse(field(record, path)?))
    }
}

impl fmt::Display for Country {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.0.escape_ascii().fmt(f)
    }
}

/// Where a request comes from, without its whole address.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Location {
    pub network: Network,
    pub asn: Option<Asn>,
    pub country: Option<Country>,
}

pub struct Database {
    reader: Reader<Vec<u8>>,
    has_asn: bool,
    has_country: bool,
    /// Only the console needs these, so they are read on first use.
    providers: OnceLock<HashMap<Asn, Box<str>>>,
}

impl Database {
    pub fn new(bytes: Vec<u8>) -> Result<Self, String> {
        let reader = Reader::from_source(bytes).map_err(|error| {
            format!("is not a MaxMind DB file ({error}); unpack it if it is an archive")
        })?;
        let any_record = |has: fn(&Record) -> bool| {
            let records = reader.networks(WithinOptions::default());
            let sample = records.into_iter().flatten().take(SAMPLED_NETWORKS);
            sample.flatten().any(|record| has(&record))
        };
        let has_asn = any_record(|record| Asn::of(record).is_some());
        let has_country = any_record(|record| Country::of(record).is_some());
        if !has_asn && !has_country {
            return Err("has neither networks (ASN) nor countries in a known form".into());
        }
        Ok(Self {
            reader,
            has_asn,
            has_country,
            providers: OnceLock::new(),
        })
    }

    fn read_providers(&self) -> HashMap<Asn, Box<str>> {
        let mut names = HashMap::new();
        let records = self.reader.networks(WithinOptions::default());
        for record in records.into_iter().flatten().flatten() {
            if let Some(asn) = Asn::of(&record).filter(|asn| !names.contains_key(asn)) {
                let name = PROVIDER_PATHS
                    .iter()
                    .find_map(|path| field::<&str>(&record, path));
                names.extend(name.map(|name| (asn, name.into())));
            }
        }
        names
    }
}

/// For each value, the first database that knows it is believed.
#[derive(Default)]
pub struct GeoIp(pub Vec<Database>);

impl GeoIp {
    pub fn has_asn(&self) -> bool {
        self.0.iter().any(|database| database.has_asn)
    }

    pub fn has_country(&self) -> bool {
        self.0.iter().any(|database| database.has_country)
    }

    /// Reads each database whole, the first time, which blocks the thread.
    pub fn load_providers(&self) {
        for database in self.0.iter().filter(|database| database.has_asn) {
            database.providers.get_or_init(|| database.read_providers());
        }
    }

    /// The name of an autonomous system, after [`load_providers`](Self::load_providers).
    pub fn provider(&self, asn: Asn) -> Option<&str> {
        let mut databases = self.0.iter();
        databases.find_map(|database| Some(&**database.providers.get()?.get(&asn)?))
    }

    /// A database of IPv4 alone gives an error for IPv6, which means that it does not know.
    pub fn locate(&self, address: IpAddr) -> Location {
        let (mut asn, mut country) = (None, None);
        let address = address.to_canonical();
        for database in &self.0 {
            if let Ok(record) = database.reader.lookup(address) {
                asn = asn.or_else(|| database.has_asn.then(|| Asn::of(&record))?);
                country = country.or_else(|| database.has_country.then(|| Country::of(&record))?);
            }
        }
        Location {
            network: address.into(),
            asn,
            country,
        }
    }
}

/// `None` also if the field has another type, as it has in another maker's records.
fn field<'a, T: Deserialize<'a>>(record: &Record<'a>, path: &[PathElement]) -> Option<T> {
    record.decode_path(path).ok().flatten()
}
