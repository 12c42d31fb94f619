use std::path::Path;

use tempfile::TempDir;
use uuid::Uuid;

use super::*;
use crate::digest::Digest;
use crate::site_id::SiteId;
use crate::store::live::conformance::mailbox_pass;
use crate::store::{
    Bounds, BucketOwner, FillOutcome, Hold, Increment, MailboxPass, MailboxVerdict, Overflow,
    Record, Store,
};

const NOW: Millis = 1000;
const RETRY: Option<Uuid> = Some(Uuid::max());

fn key(number: u32) -> Digest {
    Digest(u128::from(number).to_be_bytes())
}

fn record(expires: Millis) -> Record {
    Record {
        site: SiteId(*b"the site"),
        expires,
        data: [7; 100].into(),
    }
}

fn increment(number: u32, owner: BucketOwner) -> [Increment; 1] {
    [Increment {
        bucket: key(number),
        amount: 100,
        capacity: 100,
        overflow: Overflow::Reject,
        owner,
    }]
}

const HOLD: Hold = Hold {
    quota: Digest([9; 16]),
    limit: 5,
    until: 2000,
};

fn load(folder: &Path, bounds: Bounds) -> MemoryStore {
    let store = MemoryStore::new(bounds);
    consume(&store, &DataFolder::new(folder.into(), String::new()), NOW).unwrap();
    store
}

/// One of each kind of entry, and so many challenges.
async fn saved(challenges: u32) -> TempDir {
    let (store, folder) = (MemoryStore::new(Bounds::default()), TempDir::new().unwrap());
    store.restore(Entry::Generation(key(7)), NOW);
    for number in 0..challenges {
        store
            .put_challenge(key(number), record(2000), NOW)
            .await
            .unwrap();
    }
    for (number, expires) in [(0, 2000), (1, 2000), (2, 2000), (3, NOW)] {
        store
            .put_id(key(number), record(expires), NOW)
            .await
            .unwrap();
    }
    store.take_id(key(1), None, NOW).await.unwrap().unwrap();
    store.take_id(key(2), RETRY, NOW).await.unwrap().unwrap();
    store.put_receipt(key(0), record(2000), NOW).await.unwrap();
    store
        .fill_buckets(&increment(0, BucketOwner::Client), NOW)
        .await
        .unwrap();
    store.hold_slot(HOLD, NOW).await.unwrap();
    save(
        &store,
        &DataFolder::new(folder.path().into(), String::new()),
        NOW,
    )
    .unwrap();
    // A request that was cut off at the deadline may still be running.
    assert_eq!(store.take_id(key(0), None, NOW).await.unwrap(), None);
    assert_eq!(store.take_receipt(key(0), NOW).await.unwrap(), None);
    assert_eq!(store.take_challenge(key(0), NOW).await.unwrap(), None);
    folder
}

#[tokio::test]
async fn every_kind_of_entry_comes_back_once_and_nothing_spent_does() {
    let folder = saved(3).await;
    let store = load(folder.path(), Bounds::default());
    let is_taken = async |number, retry| {
        store
            .take_id(key(number), retry, NOW)
            .await
            .unwrap()
            .is_some()
    };
    let ids = [
        is_taken(0, None).await,
        is_taken(1, None).await,
        is_taken(2, None).await,
        is_taken(3, None).await,
    ];
    assert_eq!(ids, [true, false, false, false]);
    assert!(
        store
            .take_id(key(2), RETRY, NOW)
            .await
            .unwrap()
            .unwrap()
            .is_repeat
    );
    assert_eq!(
        store.take_receipt(key(0), NOW).await.unwrap().unwrap().data,
        record(0).data
    );
    assert_eq!(
        store
            .fill_buckets(&increment(0, BucketOwner::Client), NOW)
            .await
            .unwrap(),
        FillOutcome::Rejected { retry_after: 100 }
    );
    assert_eq!(store.hold_slot(HOLD, NOW).await.unwrap(), 1);
    assert_eq!(store.generation().await.unwrap(), key(7));
    assert_eq!(store.counts().unwrap().challenges, 3);

    let counts = load(folder.path(), Bounds::default()).counts().unwrap();
    assert_eq!([counts.challenges, counts.ids, counts.buckets], [0; 3]);
}

#[tokio::test]
async fn mailboxes_come_back_with_their_series_their_verdicts_and_their_place() {
    let (store, folder) = (MemoryStore::new(Bounds::default()), TempDir::new().unwrap());
    let retry = Some((key(0), 2000));
    let third = MailboxPass {
        retry,
        ..mailbox_pass(0, 2)
    };
    let others = (1..500).map(|mailbox| mailbox_pass(mailbox, 0));
    for pass in [mailbox_pass(0, 0), mailbox_pass(0, 1), third]
        .into_iter()
        .chain(others)
    {
        store.count_mailbox(pass, NOW).await.unwrap();
    }
    save(
        &store,
        &DataFolder::new(folder.path().into(), String::new()),
        NOW,
    )
    .unwrap();

    let bounds = Bounds {
        max_mailboxes: 100,
        ..Bounds::default()
    };
    let store = load(folder.path(), bounds);
    assert!(store.counts().unwrap().mailboxes <= 100);
    for (pass, verdict) in [
        (mailbox_pass(0, 3), MailboxVerdict::Limited),
        (mailbox_pass(0, 1), MailboxVerdict::Accepted),
        (MailboxPass { sender: 3, ..third }, MailboxVerdict::Accepted),
    ] {
        assert_eq!(store.count_mailbox(pass, NOW).await.unwrap(), verdict);
    }
}

#[tokio::test]
async fn a_smaller_bound_drops_the_oldest() {
    let bounds = Bounds {
        max_live: 2,
        ..Bounds::default()
    };
    let store = load(saved(50).await.path(), bounds);
    assert_eq!(store.counts().unwrap().challenges, 2);
    assert!(store.take_challenge(key(49), NOW).await.unwrap().is_some());
}

#[tokio::test]
async fn a_file_that_is_cut_short_or_damaged_gives_its_ids_and_limits_first() {
    let folder = saved(5000).await;
    let (path, first_chunk) = (folder.path().join(NAME), CHUNK_BYTES + 1000);
    let whole = fs::read(&path).unwrap();
    let mut flipped = whole.clone();
    flipped[first_chunk] ^= 1;
    for (bytes, has_first_chunk) in [
        (&whole[..first_chunk], true),
        (&flipped, true),
        (&whole[..1000], false),
        (&whole[..5], false),
        (&[0xff; 99], false),
    ] {
        fs::write(&path, bytes).unwrap();
        let counts = load(folder.path(), Bounds::default()).counts().unwrap();
        assert_eq!(
            [counts.ids, counts.buckets],
            if has_first_chunk { [2, 1] } else { [0, 0] }
        );
        assert!(counts.challenges < 2500 && !path.exists());
    }
}

/// What is stored must open in every later version. If this fails, add a format version.
#[tokio::test]
async fn format_1_never_changes() {
    let bytes = fs::read(saved(1).await.path().join(NAME)).unwrap();
    assert_eq!(
        Digest::of("", &[&bytes]).to_string(),
        "d7120c13a59774bd810c4d13c60b6438"
    );
}
