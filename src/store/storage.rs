//! Opens both stores, and carries their data from one process to the next.

use std::collections::HashSet;
use std::fs::{self, TryLockError};
use std::sync::Arc;
use std::time::Duration;

use tokio::sync::Mutex;
use tokio::time::{Instant, sleep};

use super::durable::{Archive, File, LocalDocuments, MergeDocuments, clear_inbox, read_inbox};
use super::error::blocking;
use super::folder::DataFolder;
use super::live::{Bounds, MemoryStore, Store, snapshot};
use super::redis::{self, RedisStore};
use super::{Result, StoreError};
use crate::clock::Clock;

/// Longer than a process takes to stop.
const LOCK_WAIT: Duration = Duration::from_secs(15);
const LOCK_RETRY: Duration = Duration::from_millis(20);

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    /// `None` for the memory store.
    pub redis: Option<redis::Settings>,
    pub bounds: Bounds,
}

/// What the stores must know of the data that they are given.
#[derive(Clone, Copy)]
pub struct Formats {
    /// A record of a later version was written by a newer replica. Reading it fails, and leaves it
    /// for a replica that knows the format.
    pub record_version: u8,
    pub merge: MergeDocuments,
    /// A folder that has the document of this name is not moved to a Redis that would lose it.
    pub sites_document: &'static str,
}

pub struct Storage {
    pub live: Arc<dyn Store>,
    pub archive: Arc<Archive>,
    /// The memory store and its folder, if it has one.
    local: Option<(Arc<MemoryStore>, Arc<DataFolder>)>,
    /// What an earlier process left in the folder, until it has been taken over.
    leftover: Mutex<Option<Leftover>>,
    clock: Clock,
}

enum Leftover {
    /// The live entries that the memory store saved when it stopped.
    Snapshot(Arc<MemoryStore>, Arc<DataFolder>),
    /// The documents from before a move to Redis.
    Documents {
        folder: Arc<DataFolder>,
        formats: Formats,
        /// The names that Redis has already, which a second attempt must not add again.
        moved: HashSet<String>,
    },
}

impl Storage {
    /// Needs a Tokio runtime, and reads nothing yet. A Redis that is down is no error here: calls
    /// fail until it is up.
    pub fn open(
        settings: &Settings,
        folder: Option<DataFolder>,
        formats: Formats,
        clock: Clock,
    ) -> Self {
        let folder = folder.map(Arc::new);
        let archive = |documents| Arc::new(Archive::new(documents, clock.clone()));
        if let Some(redis) = &settings.redis {
            let redis = Arc::new(RedisStore::open(
                redis,
                settings.bounds,
                formats.record_version,
            ));
            return Self {
                archive: archive(redis.clone()),
                live: redis,
                local: None,
                leftover: Mutex::new(folder.map(|folder| Leftover::Documents {
                    folder,
                    formats,
                    moved: HashSet::new(),
                })),
                clock,
            };
        }
        let memory = Arc::new(MemoryStore::new(settings.bounds));
        let documents = folder
            .clone()
            .map(|folder| LocalDocuments::in_folder(folder, formats.merge));
        let local = folder.map(|folder| (Arc::clone(&memory), folder));
        Self {
            archive: archive(Arc::new(documents.unwrap_or_default())),
            live: memory,
            leftover: Mutex::new(
                local
                    .clone()
                    .map(|(memory, folder)| Leftover::Snapshot(memory, folder)),
            ),
            local,
            clock,
        }
    }

    /// Gives a process that is stopping the time to save its data and let go of the folder.
    pub async fn wait_for_folder(&self) {
        let Some((_, folder)) = &self.local else {
            return;
        };
        let is_in_use = || matches!(folder.claim(), Err(TryLockError::WouldBlock));
        if is_in_use() {
            tracing::info!(
                "waiting for another process to let go of {}",
                folder.path.display()
            );
        }
        let deadline = Instant::now() + LOCK_WAIT;
        while is_in_use() && Instant::now() < deadline {
            sleep(LOCK_RETRY).await;
        }
    }

    /// Whether [`take_over`](Self::take_over) would move a file's documents to Redis.
    pub async fn has_documents_to_move(&self) -> bool {
        let has_file = |folder| !File::new(Arc::clone(folder)).is_missing();
        matches!(&*self.leftover.lock().await, Some(Leftover::Documents { folder, .. }) if has_file(folder))
    }

    /// Takes over what an earlier process left in the folder. Call it again until it succeeds.
    pub async fn take_over(&self) -> Result<()> {
        let (mut leftover, now) = (self.leftover.lock().await, self.clock.now());
        match &mut *leftover {
            Some(Leftover::Snapshot(memory, folder)) => {
                let (memory, folder) = (Arc::clone(memory), Arc::clone(folder));
                blocking(move || {
                    snapshot::consume(&memory, &folder, now)
                        .and_then(|()| snapshot::reserve(&folder))
                })
                .await?;
            }
            Some(Leftover::Documents {
                folder,
                formats,
                moved,
            }) => self.move_documents(folder, *formats, moved).await?,
            None => {}
        }
        *leftover = None;
        Ok(())
    }

    /// Merges the documents that a command has left in the folder. Returns whether there were any, in
    /// which case the command is waiting for [`confirm_inbox`](Self::confirm_inbox).
    pub async fn merge_inbox(&self, merge: MergeDocuments) -> Result<bool> {
        let Some((_, folder)) = self.local.clone() else {
            return Ok(false);
        };
        // A folder that cannot be claimed is another service's, or is reported when saving fails.
        let read = move || folder.claim().map_or(Ok(None), |()| read_inbox(&folder));
        let documents = blocking(read).await?;
        for document in documents.iter().flatten() {
            self.archive.add(document, merge).await?;
        }
        Ok(documents.is_some())
    }

    pub fn confirm_inbox(&self) -> Result<()> {
        self.local
            .as_ref()
            .map_or(Ok(()), |(_, folder)| clear_inbox(folder))
    }

    /// Moves the memory store's entries into the folder, for the next process.
    pub async fn hand_over(&self) -> Result<()> {
        let (Some((memory, folder)), now) = (self.local.clone(), self.clock.now()) else {
            return Ok(());
        };
        // From now on this process must not consume a snapshot, which might be its own.
        *self.leftover.lock().await = None;
        blocking(move || snapshot::save(&memory, &folder, now)).await
    }

    async fn move_documents(
        &self,
        folder: &Arc<DataFolder>,
        formats: Formats,
        moved: &mut HashSet<String>,
    ) -> Result<()> {
        let (mut file, now) = (File::new(Arc::clone(folder)), self.clock.now());
        if file.is_missing() {
            return Ok(());
        }
        self.live.ping().await?;
        // A file that stayed would add its figures again at every start.
        file.check_can_retire()?;
        let (file, documents) = blocking(move || file.read(now).map(|read| (file, read))).await?;
        if documents
            .iter()
            .any(|document| document.name == formats.sites_document)
            && let Some(reason) = self.archive.why_transient().await?
        {
            return Err(StoreError(format!(
                "the console's sites stay in {}, and are out of force, because {reason}",
                folder.path.display()
            )));
        }
        for document in documents
            .into_iter()
            .filter(|document| now < document.expires)
        {
            if !moved.contains(&document.name) {
                self.archive.add(&document, formats.merge).await?;
                moved.insert(document.name);
            }
        }
        let _ = fs::remove_file(folder.file(snapshot::NAME));
        file.retire()?;
        tracing::info!(
            "moved the sites, blocks and figures of {} to Redis",
            folder.path.display()
        );
        Ok(())
    }
}
