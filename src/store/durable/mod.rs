//! What must not be lost: the console's rules and history, and the service's key.

mod archive;
mod codec;
mod documents;
mod file;
mod local;
#[cfg(test)]
mod tests;

pub use archive::{Archive, Found, Period};
pub use codec::{MergeDocuments, Versioned};
pub use documents::{Document, Documents, Reading};
pub(super) use file::File;
pub use local::LocalDocuments;
