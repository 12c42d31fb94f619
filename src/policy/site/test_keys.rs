//! The published keys with a fixed outcome, ours and the vendors'. They work only with `test_keys`.

use super::settings::Site;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TestOutcome {
    Pass,
    Fail,
    AlreadySpent,
}

const SITEKEY: &str = "00000000-0000-4000-8000-000000000001";
/// Turnstile's key that passes, but only after the visitor has acted.
pub const INTERACTIVE_SITEKEY: &str = "3x00000000000000000000FF";
const HCAPTCHA_SITEKEY: &str = "10000000-ffff-ffff-ffff-000000000001";
const HCAPTCHA_SECRET: &str = "0x0000000000000000000000000000000000000000";

/// The site that test challenges and their ids are stored and counted under.
pub(super) fn site() -> Site {
    Site {
        offers_no_puzzle: false,
        ..Site::new(SITEKEY.into(), Site::DEFAULT_KIND)
    }
}

pub fn of_sitekey(key: &str) -> Option<TestOutcome> {
    match key {
        SITEKEY
        // reCAPTCHA
        | "6LeIxAcTAAAAAJcZVRqyHh71UMIEGNQ_MXjiZKhI"
        // hCaptcha
        | HCAPTCHA_SITEKEY
        | "20000000-ffff-ffff-ffff-000000000002"
        // Turnstile
        | "1x00000000000000000000AA"
        | "1x00000000000000000000BB"
        | INTERACTIVE_SITEKEY => Some(TestOutcome::Pass),
        "00000000-0000-4000-8000-000000000002"
        // hCaptcha
        | "30000000-ffff-ffff-ffff-000000000003"
        // Turnstile
        | "2x00000000000000000000AB"
        | "2x00000000000000000000BB" => Some(TestOutcome::Fail),
        "00000000-0000-4000-8000-000000000003" => Some(TestOutcome::AlreadySpent),
        _ => None,
    }
}

pub fn of_secret(secret: &str) -> Option<TestOutcome> {
    match secret {
        "0x0000000000000000000000000000000000000001"
        // reCAPTCHA, hCaptcha, Turnstile
        | "6LeIxAcTAAAAAGG-vFI1TnRWxMZNFuojJ4WifJWe"
        | HCAPTCHA_SECRET
        | "1x0000000000000000000000000000000AA" => Some(TestOutcome::Pass),
        "0x0000000000000000000000000000000000000002"
        | "2x0000000000000000000000000000000AA" => Some(TestOutcome::Fail),
        "0x0000000000000000000000000000000000000003"
        | "3x0000000000000000000000000000000AA" => Some(TestOutcome::AlreadySpent),
        _ => None,
    }
}

/// The site key that goes with a passing secret. Of the vendors, only hCaptcha reports one.
pub fn sitekey_for(secret: &str) -> &'static str {
    match secret {
        HCAPTCHA_SECRET => HCAPTCHA_SITEKEY,
        _ => SITEKEY,
    }
}
