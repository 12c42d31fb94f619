//! What an operator sees of each request. Every request ends in one [`Outcome`], which goes to the
//! metrics, the log and any [`Observer`].

mod gate;
mod hub;
mod log;
mod metrics;
mod outcome;
mod reference;

pub use gate::{Admitted, ClientKind, GateEvent, RequestKind, TurnedAway};
pub use hub::{Observer, Refused, Telemetry};
pub use outcome::{Cause, Event, Outcome, ProxyFault, Subject};
pub use reference::Reference;
