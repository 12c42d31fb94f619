//! The documents of a single process. They live in memory, and a file only backs them up, so that a
//! full or slow disk fails no read or write.

use std::collections::{HashMap, HashSet};
use std::mem;
use std::path::Path;
use std::sync::{Arc, Mutex};

use async_trait::async_trait;

use super::file::File;
use super::{Document, Documents, Snapshot};
use crate::clock::{MINUTE, Millis};
use crate::store::{Result, StoreError};
use crate::sync::lock;

pub struct LocalDocuments {
    memory: Arc<Mutex<Memory>>,
    /// A file that could not be read is never written, since that would replace its history.
    file: Option<std::result::Result<Arc<Mutex<File>>, String>>,
}

#[derive(Default)]
struct Memory {
    documents: HashMap<String, Document>,
    /// The names that were written or freed since the last save.
    changed: HashSet<String>,
    swept_minute: Millis,
}

impl LocalDocuments {
    /// Reads the file in `folder`, if any. Its faults are reported by `save`.
    pub fn open(folder: Option<&Path>, now: Millis) -> Self {
        let mut memory = Memory::default();
        let file = folder.map(|folder| {
            let (file, documents) = File::load(folder, now)?;
            let named = |document: Document| (document.name.clone(), document);
            memory.documents.extend(documents.into_iter().map(named));
            Ok(Arc::new(Mutex::new(file)))
        });
        Self {
            memory: Arc::new(Mutex::new(memory)),
            file,
        }
    }
}

impl Memory {
    fn get(&self, name: &str, now: Millis) -> Option<&[u8]> {
        let document = self.documents.get(name)?;
        (now < document.expires).then_some(&document.data[..])
    }

    fn sweep(&mut self, now: Millis) {
        if mem::replace(&mut self.swept_minute, now / MINUTE) != now / MINUTE {
            let expired = self.documents.extract_if(|_, kept| kept.expires <= now);
            self.changed.extend(expired.map(|(name, _)| name));
        }
    }

    fn mark_all_changed(&mut self) {
        self.changed.extend(self.documents.keys().cloned());
    }

    fn take_changes(&mut self) -> Vec<(String, Option<Document>)> {
        let change = |name: String| {
            let document = self.documents.get(&name).cloned();
            (name, document)
        };
        self.changed.drain().map(change).collect()
    }
}

#[async_trait]
impl Documents for LocalDocuments {
    async fn read(&self, names: &[String], now: Millis) -> Result<Snapshot> {
        let memory = lock(&self.memory);
        let data = names
            .iter()
            .map(|name| memory.get(name, now).map(Vec::from));
        Ok(Snapshot {
            now,
            data: data.collect(),
        })
    }

    async fn write_if(
        &self,
        expected: Option<&[u8]>,
        documents: Vec<Document>,
        now: Millis,
    ) -> Result<bool> {
        let mut memory = lock(&self.memory);
        let first = documents.first();
        if first.and_then(|first| memory.get(&first.name, now)) != expected {
            return Ok(false);
        }
        for document in documents {
            memory.changed.insert(document.name.clone());
            memory.documents.insert(document.name.clone(), document);
        }
        Ok(true)
    }

    fn is_shared(&self) -> bool {
        false
    }

    async fn save(&self, now: Millis) -> Result<()> {
        let (memory, file) = (Arc::clone(&self.memory), self.file.clone());
        let save = move || {
            lock(&memory).sweep(now);
            let Some(Ok(file)) = &file else {
                lock(&memory).changed.clear();
                return file.transpose().map(drop);
            };
            // Locked first, so that changes reach the file in the order in which they were taken.
            let mut file = lock(file);
            if file.is_missing() {
                lock(&memory).mark_all_changed();
            }
            let changes = lock(&memory).take_changes();
            file.write(&changes, now).inspect_err(|_| {
                // The file drops expired documents itself when it is reopened.
                let written = changes.into_iter().filter_map(|(_, document)| document);
                let names = written.map(|document| document.name);
                lock(&memory).changed.extend(names);
            })
        };
        let saved = tokio::task::spawn_blocking(save).await;
        saved
            .unwrap_or_else(|error| Err(error.to_string()))
            .map_err(StoreError)
    }
}
