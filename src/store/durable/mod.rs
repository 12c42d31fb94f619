//! What must not be lost: the console's sites, rules and history, and the service's key.

mod archive;
mod beside;
mod codec;
mod documents;
mod file;
mod local;
#[cfg(test)]
mod tests;

pub use archive::{Archive, Found, Period};
pub use beside::FolderCopy;
pub(super) use beside::{clear_inbox, read_inbox};
pub use codec::{MergeDocuments, Unreadable, Versioned};
pub use documents::{Document, Documents, Reading};
pub(super) use file::File;
pub use local::LocalDocuments;
