//! What a visitor gets: sites, rules, limits and work.

pub mod address;
pub mod cost;
mod limiter;
mod limits;
mod pattern;
mod quota;
mod route;
mod rules;
pub mod site;
mod visitor;
mod work;

pub use limiter::{Admission, Guard};
pub use limits::Limits;
pub use pattern::Pattern;
pub use quota::{SilentQuota, Slot};
pub use route::{Method, Reason, Route};
pub use rules::{Effect, Matches, Rule, Rules};
pub use visitor::{Headers, Visitor};
pub use work::Work;
