//! The gate: a reverse proxy asks about each request to an application, and a visitor who has passed a
//! challenge holds a pass, which is good for a number of requests.

mod check;
mod cookie;
mod explain;
mod keeper;
mod kinds;
mod limits;
mod page;
mod pass;
mod reply;
mod request;
pub mod routes;

pub use keeper::Gate;
pub use reply::refusal;
pub use request::GateRequest;
pub use routes::routes;
