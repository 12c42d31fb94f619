//! The operator's console. It counts each request's outcome, edits the console's sites and rules, and has its
//! own routes. Nothing imports it but `app`, which puts the parts together.

mod changes;
mod checks;
mod config_lines;
mod history;
mod mailbox_id;
mod observer;
mod reasons;
mod routes;

pub use changes::{Author, Changes};
pub use history::{History, merge_documents};
pub use observer::ConsoleObserver;
pub use routes::{Console, MAX_WAITING_PREVIEWS, routes};
