mod certificates;
mod relay;
mod replica;
mod server;

pub use certificates::Certificates;
pub use relay::{Fault, Relay};
pub use replica::{NO_LIMITS, Replica, verification};
pub use server::{Redis, until};
