//! What makes bots pay: who is asking, which rules match them, how often they may ask, and the work
//! that they owe.

mod address;
mod geoip;
mod limiter;
mod limits;
mod list;
mod network;
pub mod policy;
mod proxies;
mod quota;
mod ranges;
mod route;
mod rules;
mod visitor;
mod work;

pub use address::{Client, parse_address};
pub use geoip::{Asn, Country, Database, GeoIp};
pub use limiter::{Admission, Guard};
pub use limits::Limits;
pub use list::parse_list;
pub use network::{Location, Network};
pub use proxies::{Proxies, Unreadable};
pub use quota::{SilentQuota, Slot};
pub use ranges::Ranges;
pub use route::{Method, Reason, Route};
pub use rules::{Effect, Matches, Rule, Rules};
pub use visitor::{Headers, Visitor};
pub use work::Work;
