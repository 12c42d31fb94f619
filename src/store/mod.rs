//! Where data is kept. `live` holds what expires, and `durable` what an operator made. `redis`
//! does both jobs for replicas.

mod durable;
mod error;
mod folder;
mod live;
pub mod redis;
mod storage;

#[cfg(test)]
pub use durable::LocalDocuments;
pub use durable::{
    Archive, Document, Documents, FolderCopy, Found, Period, Reading, Unreadable, Versioned,
};
pub use error::{Result, StoreError};
pub use folder::DataFolder;
pub use live::*;
pub use storage::{Formats, Settings, Storage};
