//! Locking that survives a panic.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Ignores poisoning, so that one request's panic does not fail all later ones. Use it only for data
/// that stays usable if an update is cut short.
pub fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
