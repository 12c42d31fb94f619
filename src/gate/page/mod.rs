//! The page that a visitor gets in place of the application's, and its form for those without JavaScript.

mod board;
mod document;
mod form;
mod language;
mod refusal;
mod routes;

pub use form::ACTION;
pub use refusal::reply;
pub use routes::routes;
