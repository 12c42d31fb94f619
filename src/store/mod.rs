//! Where data is kept. `live` holds what expires, and `durable` what an operator made. `redis`
//! does both jobs for replicas.

mod durable;
mod error;
mod live;
mod open;
pub mod redis;

pub use durable::{Archive, Document, Documents, Found, LocalDocuments, Snapshot};
pub use error::{Result, StoreError};
pub use live::*;
pub use open::{Settings, open};
