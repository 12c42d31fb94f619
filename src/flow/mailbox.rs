//! Judges the address that a back end sent with an id.

use super::Stores;
use crate::clock::Millis;
use crate::config::Config;
use crate::digest::Digest;
use crate::policy::EmailAddress;
use crate::policy::address::Network;
use crate::policy::site::Site;
use crate::store::{MailboxLimit, MailboxPass, MailboxVerdict, Result};

/// An address, and what the rules say of it.
pub struct MailboxCheck {
    pub address: EmailAddress,
    limit: MailboxLimit,
}

impl MailboxCheck {
    /// `None` if there is nothing to check. Call this before the id is spent, so that a failure here
    /// does not cost the visitor their id.
    pub async fn new(
        stores: &Stores,
        config: &Config,
        site: &Site,
        email: &str,
    ) -> Result<Option<Self>> {
        if email.is_empty() {
            return Ok(None);
        }
        let Some(address) = EmailAddress::read(email, stores.service_key.get().await?) else {
            return Ok(None);
        };
        let console_rules = stores.console_rules.in_force().await?;
        let policy = config.policy(site, &console_rules);
        let limit = match policy.limits.enabled {
            _ if policy.blocks_email(&address) => MailboxLimit::Blocked,
            true => MailboxLimit::PerDay(policy.limits.email_per_day),
            false => MailboxLimit::Unlimited,
        };
        Ok(Some(Self { address, limit }))
    }

    /// Counts a pass that was earned in `network`. Ids of earlier releases name none, and count as
    /// from one network. `retry` is as in [`MailboxPass`].
    pub async fn count(
        &self,
        stores: &Stores,
        site: &Site,
        network: Option<Network>,
        retry: Option<(Digest, Millis)>,
        now: Millis,
    ) -> Result<MailboxVerdict> {
        let network = network
            .map(|network| network.to_string())
            .unwrap_or_default();
        let sender = Digest::of("sender", &[&self.address.spelling.0, network.as_bytes()]);
        let pass = MailboxPass {
            site: site.id,
            mailbox: Digest::of(
                "site's mailbox",
                &[&site.id.0, &self.address.mailbox.hash.0],
            ),
            sender: u128::from_be_bytes(sender.0) as u64,
            limit: self.limit,
            retry,
        };
        stores.live.count_mailbox(pass, now).await
    }
}

#[cfg(test)]
mod tests {
    use crate::clock::MINUTE;
    use crate::flow::VerifyFailure;
    use crate::flow::id::VerificationId;
    use crate::flow::test_flow::TestFlow;
    use crate::site_id::SiteId;
    use crate::store::Record;

    #[tokio::test]
    async fn ids_of_version_2_count_as_from_one_network() {
        let test = TestFlow::new("limits.email_per_day = 1", "");
        let (config, site, now) = (test.config.get(), SiteId::of("a"), test.now());
        for (email, failure) in [
            ("ann@a.test", None),
            ("ann@a.test", None),
            ("Ann@a.test", Some(VerifyFailure::EmailRateLimited)),
        ] {
            let id = VerificationId::new(site);
            let record = Record {
                site,
                expires: now + MINUTE,
                data: (*b"\x02\xac\x02\x02\x06a.test\x02up\x00\x00").into(),
            };
            test.store.put_id(id.key(), record, now).await.unwrap();
            let (verifier, id) = (&test.flow.verifier, id.text());
            let verdict = verifier.verify_for_sitekey(&config, "a", &id, email);
            assert_eq!(verdict.await.err(), failure);
        }
    }
}
