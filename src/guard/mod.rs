//! What makes bots pay: who is asking, how much they may ask, and the work that they owe.

mod address;
mod limits;
mod pressure;
mod work;

pub use address::{Proxies, Ranges};
pub use limits::{Client, Demand, Guard, Limits, Method, Terms};
pub use work::Work;
