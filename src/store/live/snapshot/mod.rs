//! Carries the memory store's entries over a clean restart, in a file of `data_dir`.
//!
//! Nothing spent can come back, because an entry is only ever in one place. Saving takes it out of the
//! store before it is written, and loading removes the file before any entry is in the store. A crash
//! in between loses entries. So any beginning of the file is safe to load, and what matters most is
//! written first.
//!
//! The file is a row of chunks. Each has its length and its CRC-32 in four big-endian bytes apiece,
//! and then a version byte and entries in postcard.

use std::fs::{self, File};
use std::io::{self, BufReader, ErrorKind, Read, Write};

use super::memory::{Entry, MemoryStore};
use crate::clock::Millis;
use crate::store::Result;
use crate::store::folder::DataFolder;

pub const NAME: &str = "live.snapshot";
/// Holds room on the disk while the service runs, enough for some thousands of ids.
const RESERVE: &str = "live.reserve";
const RESERVE_BYTES: usize = 1 << 20;
const VERSION: u8 = 1;
const CHUNK_BYTES: usize = 256 << 10;

/// Empties the store into the file.
pub fn save(store: &MemoryStore, folder: &DataFolder, now: Millis) -> Result<()> {
    folder.claim_or_explain()?;
    let _ = fs::remove_file(folder.file(RESERVE));
    // Appending keeps a snapshot that this process could not take over.
    let written = folder.open_to_append(NAME).and_then(|mut file| {
        let mut chunk = vec![VERSION];
        store.drain(now, |entry| {
            postcard::to_io(&entry, &mut chunk).map_err(io::Error::other)?;
            match chunk.len() {
                ..CHUNK_BYTES => Ok(()),
                _ => write_chunk(&mut file, &mut chunk),
            }
        })?;
        write_chunk(&mut file, &mut chunk)?;
        file.sync_all()?;
        folder.sync()
    });
    written.map_err(|error| folder.cannot("write", NAME, error))
}

/// Removes the file, if there is one, and adds its entries to the store.
pub fn consume(store: &MemoryStore, folder: &DataFolder, now: Millis) -> Result<()> {
    folder.claim_or_explain()?;
    let mut file = match File::open(folder.file(NAME)) {
        Err(error) if error.kind() == ErrorKind::NotFound => return Ok(()),
        opened => BufReader::new(opened.map_err(|error| folder.cannot("read", NAME, error))?),
    };
    let removed = fs::remove_file(folder.file(NAME)).and_then(|()| folder.sync());
    removed.map_err(|error| folder.cannot("remove", NAME, error))?;
    let mut entries = 0_u64;
    let loaded = read_chunks(&mut file, |entry| {
        store.restore(entry, now);
        entries += 1;
    });
    match loaded {
        Ok(()) => tracing::info!(entries, "took over the live entries of the last process"),
        Err(error) => {
            tracing::warn!(entries, %error, "took over only the first live entries of the last process")
        }
    }
    Ok(())
}

/// Makes sure that a disk which fills up later still has room for what matters most.
pub fn reserve(folder: &DataFolder) -> Result<()> {
    let written = folder.open_to_append(RESERVE).and_then(|mut file| {
        let missing = RESERVE_BYTES.saturating_sub(file.metadata()?.len() as usize);
        // Random, so that a file system which compresses sets the room aside too.
        let mut filler = vec![0; missing];
        rand::fill(&mut filler[..]);
        file.write_all(&filler)
    });
    written.map_err(|error| folder.cannot("write", RESERVE, error))
}

/// Leaves `chunk` ready for the next entries.
fn write_chunk(file: &mut File, chunk: &mut Vec<u8>) -> io::Result<()> {
    let head = [chunk.len() as u32, crc32fast::hash(chunk)].map(u32::to_be_bytes);
    file.write_all(head.as_flattened())?;
    file.write_all(chunk)?;
    chunk.truncate(1);
    Ok(())
}

fn read_chunks(file: &mut BufReader<File>, mut each: impl FnMut(Entry)) -> io::Result<()> {
    let (mut head, mut chunk) = ([[0; 4]; 2], Vec::new());
    while !io::BufRead::fill_buf(file)?.is_empty() {
        file.read_exact(head.as_flattened_mut())?;
        let [length, checksum] = head.map(u32::from_be_bytes);
        chunk.clear();
        file.take(length.into()).read_to_end(&mut chunk)?;
        let mut rest = match &chunk[..] {
            _ if crc32fast::hash(&chunk) != checksum => {
                return Err(io::Error::other("the rest is cut short or damaged"));
            }
            [VERSION, rest @ ..] => rest,
            _ => return Err(io::Error::other("the rest has an unknown format version")),
        };
        while !rest.is_empty() {
            let (entry, after) = postcard::take_from_bytes(rest).map_err(io::Error::other)?;
            each(entry);
            rest = after;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests;
