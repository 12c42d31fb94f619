//! Where the vendors' APIs differ, each path follows its own vendor.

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

    /// Some clients of the other two take the mere presence of `error-codes` for a failure.
    pub fn success_has_error_codes(self) -> bool {
        matches!(self, Self::Native | Self::Turnstile)
    }

    pub fn success_has_sitekey(self) -> bool {
        self == Self::Hcaptcha
    }

    /// Back ends often paste `response` unescaped into a query or a form. With a vendor that knows no
    /// `idempotency_key` they are safe, so a key in those places may be a visitor's.
    pub fn takes_key_outside_json(self) -> bool {
        matches!(self, Self::Native | Self::Turnstile)
    }
}
