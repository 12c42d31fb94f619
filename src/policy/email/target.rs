//! What a block of the console can name.

use serde::{Deserialize, Serialize};

use super::address::{EmailAddress, Mailbox};
use super::domain::Domain;

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum EmailTarget {
    /// The hash alone is compared. The domain is for the console to show.
    Mailbox(Mailbox),
    /// With its subdomains.
    Domain(Domain),
}

impl EmailTarget {
    pub fn covers(&self, address: &EmailAddress) -> bool {
        match self {
            Self::Mailbox(mailbox) => mailbox.hash == address.mailbox.hash,
            Self::Domain(domain) => address.domains().any(|name| name == domain.as_str()),
        }
    }
}
