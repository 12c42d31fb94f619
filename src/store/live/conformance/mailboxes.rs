//! How a mailbox's passes are counted.

use std::sync::Arc;

use futures_util::future::join_all;

use super::suite::{Suite, increment, key};
use crate::clock::MINUTE;
use crate::site_id::SiteId;
use crate::store::MailboxVerdict::{self, Accepted, Blocked, Limited};
use crate::store::{MailboxLimit, MailboxPass, Overflow};

/// Under a limit of three.
pub fn mailbox_pass(mailbox: u64, sender: u64) -> MailboxPass {
    MailboxPass {
        site: SiteId::of("site"),
        mailbox: key(mailbox),
        sender,
        limit: MailboxLimit::PerDay(3),
        retry: None,
    }
}

impl Suite<'_> {
    pub(super) async fn a_mailbox_is_limited_in_any_24_hours(&self) {
        for sender in 0..3 {
            assert_eq!(self.accepted(1, sender, 1).await, 1);
            self.wait(6 * 60);
        }
        self.wait(6 * 60 - 5);
        assert_eq!(self.accepted(1, 3, 1).await, 0);
        assert_eq!(self.accepted(2, 3, 1).await, 1);
        // Only the first pass is now a day old, and the refusal has not counted.
        self.wait(5);
        assert_eq!(
            [self.accepted(1, 4, 1).await, self.accepted(1, 5, 1).await],
            [1, 0]
        );
    }

    pub(super) async fn ten_passes_of_a_sender_in_an_hour_count_as_one(&self) {
        assert_eq!(self.accepted(10, 0, 40).await, 30);

        for sender in 0..3 {
            assert_eq!(self.accepted(11, sender, 1).await, 1);
        }
        self.wait(50);
        assert_eq!(self.accepted(11, 0, 20).await, 9);
        assert_eq!(self.accepted(11, 1, 1).await, 1);
        self.wait(10);
        assert_eq!(self.accepted(11, 1, 1).await, 0);
        // A series counts until a day after its last pass.
        self.wait(23 * 60);
        assert_eq!(self.accepted(11, 3, 30).await, 10);
        self.wait(50);
        assert_eq!(self.accepted(11, 4, 30).await, 20);
    }

    pub(super) async fn a_repeated_count_gets_its_first_verdict(&self) {
        let count = async |retry, limit| {
            let pass = MailboxPass {
                limit,
                retry: Some((key(retry), self.now.get() + 15 * MINUTE)),
                ..mailbox_pass(20, retry)
            };
            self.count(pass).await
        };
        let (one, two) = (MailboxLimit::PerDay(1), MailboxLimit::PerDay(2));
        assert_eq!(count(1, MailboxLimit::Blocked).await, Blocked);
        assert_eq!(count(2, MailboxLimit::Unlimited).await, Accepted);
        for _ in 0..25 {
            assert_eq!(count(3, one).await, Accepted);
        }
        assert_eq!(count(4, one).await, Limited);
        self.wait(10);
        assert_eq!(count(1, two).await, Blocked);
        assert_eq!(count(3, MailboxLimit::Blocked).await, Accepted);
        assert_eq!(count(4, two).await, Limited);
        self.wait(5);
        assert_eq!(count(4, two).await, Accepted);
    }

    pub(super) async fn racing_passes_are_counted_exactly(&self) {
        let now = self.now.get();
        let race = async |pass: &dyn Fn(u64) -> MailboxPass| {
            let racers = (0..40).map(|n| {
                let (store, pass) = (Arc::clone(&self.store), pass(n));
                tokio::spawn(async move { store.count_mailbox(pass, now).await.unwrap() })
            });
            let verdicts = join_all(racers).await.into_iter().map(Result::unwrap);
            verdicts.filter(|&verdict| verdict == Accepted).count()
        };
        assert_eq!(race(&|n| mailbox_pass(30, n)).await, 3);
        assert_eq!(race(&|_| mailbox_pass(31, 0)).await, 30);
        let retry = Some((key(32), now + MINUTE));
        assert_eq!(
            race(&|_| MailboxPass {
                retry,
                ..mailbox_pass(32, 0)
            })
            .await,
            40
        );
        assert_eq!(self.accepted(32, 0, 40).await, 29);
    }

    pub(super) async fn a_flood_of_mailboxes_lifts_no_limit(&self) {
        self.wait(25 * 60);
        let client = [increment(40, 1, 3, Overflow::Reject)];
        self.fill(&client).await.unwrap();
        let once = |mailbox, sender| MailboxPass {
            limit: MailboxLimit::PerDay(1),
            ..mailbox_pass(mailbox, sender)
        };
        let site = SiteId::of("another");
        self.count(MailboxPass {
            site,
            ..mailbox_pass(41, 0)
        })
        .await;
        assert_eq!(self.accepted(42, 0, 21).await, 21);
        self.wait(5);
        self.fill(&client).await.unwrap();
        // Every second mailbox of the flood reaches its limit too.
        for n in 1000..1500 {
            let pass = [mailbox_pass(n, 0), once(n, 0)][n as usize % 2];
            assert_eq!(self.count(pass).await, Accepted);
        }
        assert_eq!(self.accepted(42, 1, 1).await, 0);
        assert_eq!(
            self.count(MailboxPass {
                site,
                ..once(41, 1)
            })
            .await,
            Limited
        );
        assert_eq!(self.fill(&client).await, Ok(vec![1]));
        assert_eq!(self.accepted(43, 0, 40).await, 30);

        let mut remembered = 0;
        for n in (1000..1500).rev() {
            remembered += usize::from(self.count(once(n, 1)).await == Limited);
        }
        assert!((49..100).contains(&remembered), "{remembered}");
    }

    async fn count(&self, pass: MailboxPass) -> MailboxVerdict {
        self.store
            .count_mailbox(pass, self.now.get())
            .await
            .unwrap()
    }

    /// How many of so many tries are accepted.
    async fn accepted(&self, mailbox: u64, sender: u64, tries: usize) -> usize {
        let mut accepted = 0;
        for _ in 0..tries {
            accepted += usize::from(self.count(mailbox_pass(mailbox, sender)).await == Accepted);
        }
        accepted
    }
}
