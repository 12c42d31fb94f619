//! Adding one set of counts to another, which is how batches, periods, sites and replicas combine.

use std::collections::BTreeMap;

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
