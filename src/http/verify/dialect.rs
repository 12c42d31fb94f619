//! Where the vendors' APIs differ, each path follows its own vendor.

use axum::http::Method;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Native,
    Hcaptcha,
    Recaptcha,
    Turnstile,
}

impl Dialect {
    pub const ALL: [Self; 4] = [
        Self::Native,
        Self::Hcaptcha,
        Self::Recaptcha,
        Self::Turnstile,
    ];

    pub fn path(self) -> &'static str {
        match self {
            Self::Native => "/verify",
            Self::Hcaptcha => "/siteverify",
            Self::Recaptcha => "/recaptcha/api/siteverify",
            Self::Turnstile => "/turnstile/v0/siteverify",
        }
    }

    /// Whether this may be a proxy asking about a visitor's request, as nginx's `auth_request` does.
    pub fn may_be_subrequest(self, method: &Method) -> bool {
        self == Self::Native && method == Method::GET
    }
}
