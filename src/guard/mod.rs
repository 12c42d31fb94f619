//! What makes bots pay: who is asking, how often they may ask, and the work that they owe.

mod address;
mod limiter;
mod limits;
pub mod policy;
mod work;

pub use address::{Client, Proxies, Ranges};
pub use limiter::{Admission, Guard};
pub use limits::Limits;
pub use policy::Method;
pub use work::Work;
