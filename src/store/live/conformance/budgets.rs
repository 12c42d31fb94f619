//! The budgets of a gate's passes.

use std::sync::Arc;

use tokio::task::JoinSet;

use super::suite::{BOUNDS, Suite, key};
use crate::clock::MINUTE;
use crate::site_id::SiteId;
use crate::store::Drawn::{LastRequest, Request, Reserve};
use crate::store::{Budget, Draw, Drawn};

const ANY: Draw = Draw {
    from_requests: true,
    from_reserve: true,
    only_reads: false,
    grace: 10 * MINUTE,
};
const NO_RESERVE: Draw = Draw {
    from_reserve: false,
    ..ANY
};
const ONLY_RESERVE: Draw = Draw {
    from_requests: false,
    ..ANY
};
const PEEK: Draw = Draw {
    only_reads: true,
    ..ANY
};

impl Suite<'_> {
    /// Lives for 20 minutes before its grace period.
    async fn put_budget(&self, n: u64, site: &str, requests: u32, reserve: u32) {
        let (budget, now) = (Budget { requests, reserve }, self.now.get());
        let put = self
            .store
            .put_budget(key(n), SiteId::of(site), budget, now + 30 * MINUTE, now);
        put.await.unwrap();
    }

    async fn draw(&self, n: u64, draw: Draw) -> Option<Drawn> {
        self.store
            .draw_on_budget(key(n), draw, self.now.get())
            .await
            .unwrap()
    }

    pub(super) async fn a_budget_gives_its_requests_and_then_its_reserve(&self) {
        assert_eq!(self.draw(1, ANY).await, None);
        self.put_budget(1, "a", 2, 2).await;
        for (draw, drawn) in [
            (ONLY_RESERVE, Some(Reserve)),
            (NO_RESERVE, Some(Request)),
            (PEEK, Some(LastRequest)),
            (ANY, Some(LastRequest)),
            (NO_RESERVE, None),
            (PEEK, Some(Reserve)),
            (ANY, Some(Reserve)),
            (ANY, None),
        ] {
            assert_eq!(self.draw(1, draw).await, drawn, "{draw:?}");
        }
    }

    pub(super) async fn a_reserve_outlasts_its_budget_by_the_grace_period(&self) {
        self.put_budget(2, "a", 1, 9).await;
        self.put_budget(3, "a", 1 << 24, 9).await;
        assert_eq!(self.draw(2, ANY).await, Some(LastRequest));
        for (minutes, used_up, unused) in [
            (9, Some(Reserve), Some(Request)),
            (1, None, Some(Request)),
            (10, None, Some(Reserve)),
            (10, None, None),
        ] {
            self.wait(minutes);
            assert_eq!(
                (self.draw(2, ANY).await, self.draw(3, ANY).await),
                (used_up, unused)
            );
        }
    }

    pub(super) async fn racers_draw_no_more_than_a_budget(&self) {
        self.put_budget(4, "a", 257, 3).await;
        let now = self.now.get();
        let racers = (0..300).map(|_| {
            let store = Arc::clone(&self.store);
            async move { store.draw_on_budget(key(4), ANY, now).await.unwrap() }
        });
        let all = JoinSet::from_iter(racers).join_all().await;
        let count = |drawn| all.iter().filter(|&&one| one == Some(drawn)).count();
        assert_eq!([Request, LastRequest, Reserve].map(count), [256, 1, 3]);
    }

    pub(super) async fn a_site_has_a_bounded_number_of_budgets(&self) {
        self.put_budget(5, "quiet", 9, 9).await;
        let newest = 100 + BOUNDS.max_live as u64;
        for n in 100..=newest {
            self.put_budget(n, "flooded", 9, 9).await;
        }
        for (n, is_kept) in [(5, true), (100, false), (101, true), (newest, true)] {
            assert_eq!(self.draw(n, ANY).await.is_some(), is_kept, "{n}");
        }
        self.wait(30);
    }
}
