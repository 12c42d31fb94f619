//! Adding one set of counts to another, which is how batches, periods, sites and replicas combine.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::clock::Millis;

pub trait Merge: Default {
    fn merge_from(&mut self, other: &Self);
}

impl Merge for u64 {
    fn merge_from(&mut self, other: &Self) {
        *self = self.saturating_add(*other);
    }
}

impl<K: Ord + Clone, V: Merge> Merge for BTreeMap<K, V> {
    fn merge_from(&mut self, other: &Self) {
        for (key, value) in other {
            self.entry(key.clone()).or_default().merge_from(value);
        }
    }
}

/// A time. Merging two keeps the earlier one.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Earliest(pub Option<Millis>);

impl Merge for Earliest {
    fn merge_from(&mut self, other: &Self) {
        self.0 = self.0.into_iter().chain(other.0).min();
    }
}

/// Merges a struct field by field. A field that is left out does not compile.
macro_rules! merge_fields {
    ($name:ident: $($field:ident),*) => {
        impl Merge for $name {
            fn merge_from(&mut self, other: &Self) {
                let Self { $($field),* } = other;
                $(self.$field.merge_from($field);)*
            }
        }
    };
}
pub(super) use merge_fields;
