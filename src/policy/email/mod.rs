//! The address that a form is about: its mailbox, its domain, and the lists and blocks that name them.

mod address;
mod domain;
mod list;
mod target;
#[cfg(test)]
mod tests;

pub use address::{EmailAddress, Mailbox};
pub use domain::Domain;
pub use list::DomainList;
pub use target::EmailTarget;
