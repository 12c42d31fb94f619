//! What is stored of a site that was made in the console, and of a site's token.
//!
//! These types are also the format of `export`, so a change needs a new version of both.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Map, Value};

use crate::clock::Millis;
use crate::secret::{Fingerprint, Secret, SecretHash};

/// The most secrets that one site has at a time.
pub const MAX_SECRETS: usize = 5;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SiteRecord {
    pub key: String,
    pub created: Millis,
    /// Counts the changes, so that an editor can tell whether somebody else came first.
    pub revision: u64,
    pub settings: Fields,
    /// Oldest first.
    pub secrets: Vec<SecretRecord>,
}

/// A site's settings as they were sent, which the config's reader makes sense of.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Fields(pub Map<String, Value>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct SecretRecord {
    pub hash: SecretHash,
    pub fingerprint: Fingerprint,
    pub created: Millis,
    /// `None` until the secret is rotated.
    pub ends: Option<Millis>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct TokenRecord {
    pub id: String,
    /// The key of the one site that the token opens.
    pub site: String,
    pub name: String,
    pub created: Millis,
    pub hash: SecretHash,
}

impl SiteRecord {
    pub fn new(key: String, settings: Fields, secret: &Secret, now: Millis) -> Self {
        Self {
            key,
            created: now,
            revision: 1,
            settings,
            secrets: vec![SecretRecord::new(secret, now)],
        }
    }

    /// Adds a secret, and ends the others after `grace` at the latest.
    pub fn rotate(&mut self, secret: &Secret, grace: Millis, now: Millis) {
        for old in &mut self.secrets {
            old.ends = Some(old.ends.unwrap_or(Millis::MAX).min(now + grace));
        }
        self.secrets.retain(|old| old.is_live(now));
        self.secrets.push(SecretRecord::new(secret, now));
    }
}

impl SecretRecord {
    fn new(secret: &Secret, now: Millis) -> Self {
        Self {
            hash: secret.to_hash(),
            fingerprint: secret.fingerprint(),
            created: now,
            ends: None,
        }
    }

    pub fn is_live(&self, now: Millis) -> bool {
        self.ends.is_none_or(|end| now < end)
    }
}

impl Fields {
    /// A JSON merge patch: `null` removes a field, and objects are merged field by field.
    pub fn patch(&mut self, patch: &Map<String, Value>) {
        merge_patch(&mut self.0, patch);
    }

    pub fn to_json(&self) -> String {
        Value::Object(self.0.clone()).to_string()
    }
}

fn merge_patch(target: &mut Map<String, Value>, patch: &Map<String, Value>) {
    for (name, value) in patch {
        let merged = match (target.remove(name), value) {
            (_, Value::Null) => continue,
            (old, Value::Object(patch)) => {
                let old = old.as_ref().and_then(Value::as_object);
                let mut inner = old.cloned().unwrap_or_default();
                merge_patch(&mut inner, patch);
                inner.into()
            }
            _ => value.clone(),
        };
        target.insert(name.clone(), merged);
    }
}

/// Postcard cannot read a value of unknown shape, so the store holds the fields as JSON text.
impl Serialize for Fields {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match serializer.is_human_readable() {
            true => self.0.serialize(serializer),
            false => self.to_json().serialize(serializer),
        }
    }
}

impl<'de> Deserialize<'de> for Fields {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let fields = match deserializer.is_human_readable() {
            true => Map::deserialize(deserializer),
            false => {
                serde_json::from_str(&String::deserialize(deserializer)?).map_err(Error::custom)
            }
        };
        fields.map(Self)
    }
}
