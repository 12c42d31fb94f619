//! What makes bots pay: who is asking, how often they may ask, and the work that they owe.

mod address;
mod limiter;
mod limits;
pub mod policy;
mod proxies;
mod work;

pub use address::{Client, Ranges};
pub use limiter::{Admission, Guard};
pub use limits::Limits;
pub use policy::Method;
pub use proxies::{Proxies, Unreadable};
pub use work::Work;
