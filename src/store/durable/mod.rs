//! What an operator made or wants to keep: the console's rules and its history.

mod archive;
mod documents;
mod file;
mod local;

pub use archive::{Archive, Found};
pub use documents::{Document, Documents, Snapshot};
pub use local::LocalDocuments;
