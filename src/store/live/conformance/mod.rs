//! What every store must do. The steps are minutes apart, so a store's own clock never interferes.

mod bounds;
mod budgets;
mod mailboxes;
mod operations;
mod suite;

use std::cell::Cell;
use std::sync::Arc;

use crate::clock::{Clock, Millis};
use crate::store::Store;
pub use mailboxes::mailbox_pass;
use suite::Suite;
pub use suite::{BOUNDS, in_minutes, increment, key, record};

/// Takes an empty store with [`BOUNDS`]. `age` moves the store's own clock on, if it has one.
pub async fn run(store: Arc<dyn Store>, age: &dyn Fn(Millis)) {
    store.ping().await.unwrap();
    let generation = store.generation().await.unwrap();
    let now = Cell::new(Clock::system().now());
    let suite = Suite { store, now, age };
    suite.records_are_taken_once().await;
    suite.records_expire().await;
    suite.only_the_same_key_may_retry().await;
    suite
        .a_peek_spends_nothing_and_sees_only_unspent_ids()
        .await;
    suite.a_peek_leaves_a_receipt_to_be_taken().await;
    suite.buckets_fill_reject_and_drain().await;
    suite.slots_are_held_and_freed().await;
    suite
        .a_budget_gives_its_requests_and_then_its_reserve()
        .await;
    suite
        .a_reserve_outlasts_its_budget_by_the_grace_period()
        .await;
    suite.racers_draw_no_more_than_a_budget().await;
    suite.a_site_has_a_bounded_number_of_budgets().await;
    suite.one_racer_wins().await;
    suite.a_flood_drops_only_its_own_sites_oldest().await;
    suite.taken_records_take_no_room().await;
    suite.a_flood_lifts_no_limit().await;
    suite.limited_clients_leave_room_for_others().await;
    suite
        .a_newcomer_among_busier_clients_reaches_its_limit()
        .await;
    suite.a_mailbox_is_limited_in_any_24_hours().await;
    suite.ten_passes_of_a_sender_in_an_hour_count_as_one().await;
    suite.a_repeated_count_gets_its_first_verdict().await;
    suite.racing_passes_are_counted_exactly().await;
    suite.a_flood_of_mailboxes_lifts_no_limit().await;
    assert_eq!(suite.store.generation().await.unwrap(), generation);
}
