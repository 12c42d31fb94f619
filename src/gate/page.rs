//! The page that a visitor gets in place of the application's.

use axum::response::{IntoResponse, Response};

use super::check::Denial;
use super::request::GateRequest;
use crate::policy::site::Site;

/// The caller sets the status.
pub fn reply(site: &Site, request: &GateRequest, denial: &Denial) -> Response {
    let name = site.name.clone().or_else(|| request.host_for(site));
    format!(
        "{} needs a pass ({}).\n",
        name.unwrap_or_default(),
        denial.why.name()
    )
    .into_response()
}
