//! The file in `data_dir`: a redb database, whose transactions survive a kill.

use std::error::Error;
use std::fs::{self, DirBuilder};
use std::path::{Path, PathBuf};

use redb::{Builder, Database, ReadableDatabase, ReadableTable, TableDefinition};

use super::Document;
use crate::clock::Millis;

const NAME: &str = "console.redb";
const VERSION: u8 = 1;
const FORMAT: TableDefinition<&str, u8> = TableDefinition::new("format");
/// A name, and its document's expiry and data.
const DOCUMENTS: TableDefinition<&str, (Millis, &[u8])> = TableDefinition::new("documents");
/// Small, because the documents are read only once.
const CACHE_BYTES: usize = 1 << 20;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub struct File {
    path: PathBuf,
    /// `None` until the first write, and after an error, since redb must then be reopened.
    database: Option<Database>,
}

impl File {
    /// The file, and its documents that are still live. One that does not exist is made when it is
    /// first written.
    pub fn load(folder: &Path, now: Millis) -> std::result::Result<(Self, Vec<Document>), String> {
        let mut file = Self {
            path: folder.join(NAME),
            database: None,
        };
        match file.read(now) {
            Ok(documents) => Ok((file, documents)),
            Err(error) => Err(format!(
                "cannot open {}: {}. It is left as it is, and nothing is saved until a restart",
                file.path.display(),
                error.to_string().trim_end_matches('.')
            )),
        }
    }

    /// Whether the file was never made, or has been moved away or deleted. The next write makes an empty one.
    pub fn is_missing(&self) -> bool {
        !self.path.exists()
    }

    /// All of the changes or none. A name with no document is removed.
    pub fn write(
        &mut self,
        changes: &[(String, Option<Document>)],
        now: Millis,
    ) -> std::result::Result<(), String> {
        if changes.is_empty() {
            return Ok(());
        }
        self.commit(changes, now)
            .map_err(|error| format!("cannot write {}: {error}", self.path.display()))
    }

    fn read(&mut self, now: Millis) -> Result<Vec<Document>> {
        if self.is_missing() {
            return Ok(Vec::new());
        }
        let database = self.database.insert(open(&self.path)?);
        let (mut documents, table) = (Vec::new(), database.begin_read()?.open_table(DOCUMENTS)?);
        for entry in table.iter()? {
            let (name, value) = entry?;
            let (expires, data) = value.value();
            // An expired one keeps only its name, by which the first sweep removes it.
            let data = if now < expires { data } else { &[] };
            documents.push(Document {
                name: name.value().into(),
                data: data.into(),
                expires,
            });
        }
        Ok(documents)
    }

    fn commit(&mut self, changes: &[(String, Option<Document>)], now: Millis) -> Result<()> {
        let (database, is_reopened) = match self.database.take().filter(|_| !self.is_missing()) {
            Some(database) => (database, false),
            None => (self.open_or_create()?, true),
        };
        let transaction = database.begin_write()?;
        let mut table = transaction.open_table(DOCUMENTS)?;
        if is_reopened {
            table.retain(|_, (expires, _)| now < expires)?;
        }
        for (name, document) in changes {
            match document {
                Some(kept) => table.insert(&name[..], (kept.expires, &kept.data[..]))?,
                None => table.remove(&name[..])?,
            };
        }
        drop(table);
        transaction.commit()?;
        self.database = Some(database);
        Ok(())
    }

    fn open_or_create(&self) -> Result<Database> {
        if self.is_missing() {
            create(&self.path)?;
        }
        open(&self.path)
    }
}

fn open(path: &Path) -> Result<Database> {
    // Without the check, redb may panic on a damaged file.
    let database = builder().set_check_integrity_on_open(true).open(path)?;
    let format = database.begin_read()?.open_table(FORMAT)?;
    let version = format.get("version")?.map(|version| version.value());
    match version {
        Some(VERSION) => Ok(database),
        _ => Err("it has an unknown format version; is it from a newer release?".into()),
    }
}

/// Made under another name, so that a kill or a full disk leaves no half-made file to be opened.
fn create(path: &Path) -> Result<()> {
    let mut folder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folder, 0o700);
    folder.recursive(true).create(path.with_file_name(""))?;
    let draft = path.with_extension("new");
    fs::write(&draft, [])?;
    let database = builder().create(&draft)?;
    let transaction = database.begin_write()?;
    transaction.open_table(FORMAT)?.insert("version", VERSION)?;
    transaction.open_table(DOCUMENTS)?;
    transaction.commit()?;
    database.close()?;
    Ok(fs::rename(draft, path)?)
}

fn builder() -> Builder {
    let mut builder = Builder::new();
    builder.set_cache_size(CACHE_BYTES);
    builder
}
