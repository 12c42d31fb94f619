//! Secrets and console tokens that others could know.

use super::{SECRET, SITE, load, problems};
use crate::policy::site::DEFAULT_SITEKEY;
use crate::secret::Secret;

const KEY: &str = "6f1c0a52-7c1e-4b53-9a55-0d5b1f3f6e10";

#[test]
fn no_sites_key_works_as_a_secret() {
    let second = format!(
        "[[site]]\nkey = '{KEY}'\nsecrets = 'the second and last secret'\nhostnames = 'a.test'"
    );
    for (text, public) in [
        (SITE.replace("one", KEY), KEY),
        (format!("{SITE}{second}"), KEY),
        (SITE.into(), DEFAULT_SITEKEY),
    ] {
        let config = load(&text.replace(SECRET, public), &[]);
        assert!(config.sites.by_secret(&Secret::new(public)).is_none());
        assert!(!config.sites.configured[0].is_test());
        assert!(config.refused[0].starts_with("site 1, secrets: secret 1 is a site key"));
        assert_eq!(config.warnings, config.refused);
    }
}

#[test]
fn a_public_or_guessable_token_opens_nothing() {
    let site = SITE.replace("one", KEY);
    for (token, flaw) in [
        (KEY, "is a site key"),
        ("aaaaaaaaaaaaaaaaaaaa", "is easy to guess"),
        ("${MY_PRODUCTION_UI_LOGIN}", "is easy to guess"),
    ] {
        let config = load(&site, &[("CONSOLE_TOKEN", token)]);
        assert!(config.console_token.is_none());
        assert!(
            matches!(&config.refused[..], [only] if only.contains(flaw) && !only.contains(token))
        );
        let with_another = problems(&site, &[("CONSOLE_TOKEN", token), ("MAX_LIVE", "0")]);
        assert_eq!(with_another[1..], config.refused);
    }
}

#[test]
fn a_weak_secret_works_and_gets_a_warning() {
    let weak = "12345678901234567890";
    let config = load(&SITE.replace(SECRET, weak), &[]);
    assert!(config.sites.by_secret(&Secret::new(weak)).is_some() && config.refused.is_empty());
    assert!(
        matches!(&config.warnings[..], [only] if only.contains("is easy to guess") && !only.contains(weak))
    );
}
