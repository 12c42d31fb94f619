//! `data_dir`. One process at a time may write there, and its files are private to their owner.

use std::fmt::Display;
use std::fs::{DirBuilder, File, OpenOptions, TryLockError};
use std::io;
use std::path::PathBuf;
use std::sync::Mutex;

use super::StoreError;
use crate::sync::lock;

const LOCK: &str = "lock";

pub struct DataFolder {
    path: PathBuf,
    /// The system releases the lock when this file is closed, also after a crash.
    held: Mutex<Option<File>>,
}

impl DataFolder {
    pub fn new(path: PathBuf) -> Self {
        Self {
            path,
            held: Mutex::default(),
        }
    }

    pub fn file(&self, name: &str) -> PathBuf {
        self.path.join(name)
    }

    /// Makes the folder and takes its lock, unless this process has both. Call it before each write,
    /// since the folder may have been deleted meanwhile.
    pub fn claim(&self) -> Result<(), TryLockError> {
        let mut held = lock(&self.held);
        if held.is_some() && self.file(LOCK).exists() {
            return Ok(());
        }
        *held = None;
        let mut folder = DirBuilder::new();
        #[cfg(unix)]
        std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
        let made = folder.recursive(true).create(&self.path);
        let file = made.and_then(|()| self.open_to_append(LOCK));
        let file = file.map_err(TryLockError::Error)?;
        file.try_lock()?;
        *held = Some(file);
        Ok(())
    }

    /// Like [`claim`](Self::claim), with an error for the operator.
    pub fn claim_or_explain(&self) -> Result<(), StoreError> {
        self.claim().map_err(|error| match error {
            TryLockError::WouldBlock => {
                StoreError(format!("another process is using {}", self.path.display()))
            }
            TryLockError::Error(error) => self.cannot("write", "", error),
        })
    }

    /// Makes the file if there is none.
    pub fn open_to_append(&self, name: &str) -> io::Result<File> {
        let mut options = OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        options.create(true).append(true).open(self.file(name))
    }

    /// Makes a file's creation, renaming or removal outlast a power cut.
    pub fn sync(&self) -> io::Result<()> {
        #[cfg(unix)]
        File::open(&self.path)?.sync_all()?;
        Ok(())
    }

    pub fn cannot(&self, verb: &str, name: &str, cause: impl Display) -> StoreError {
        let (path, cause) = (self.file(name), cause.to_string());
        StoreError(format!(
            "cannot {verb} {}: {}",
            path.display(),
            cause.trim_end_matches('.')
        ))
    }
}
