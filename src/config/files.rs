//! Reads the files that a config names.

use std::fmt::Display;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use crate::policy::DomainList;
use crate::policy::address::{Database, Ranges, parse_list};
use crate::render::{self, Pack};

/// Limits on a file's size, far above any real need, so that a path such as `/dev/zero` fails.
const MAX_TEXT_MIB: u64 = 16;
const MAX_LIST_MIB: u64 = 128;
const MAX_DATABASE_MIB: u64 = 512;

/// UTF-8, or whatever a byte order mark says: `>` in Windows PowerShell writes UTF-16.
pub fn read_text(path: &Path) -> Result<String, String> {
    read_text_from(path, open(path)?)
}

/// `path` is the input's name in messages.
pub fn read_text_from(path: &Path, input: impl Read) -> Result<String, String> {
    match encoding_rs::UTF_8.decode(&read_all(path, input, MAX_TEXT_MIB)?) {
        (text, _, false) => Ok(text.into()),
        (.., true) => Err(cannot_read(path, "it is not UTF-8 text; save it as UTF-8")),
    }
}

/// A list's comments may be in any encoding, since addresses are ASCII.
pub fn open_list(path: &Path) -> Result<Ranges, String> {
    let bytes = read_whole(path, MAX_LIST_MIB)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    parse_list(&text).map_err(|problem| format!("{}, {problem}", path.display()))
}

/// Here too, a comment may be in any encoding. A domain that is not UTF-8 is refused.
pub fn open_domain_list(path: &Path) -> Result<DomainList, String> {
    let bytes = read_whole(path, MAX_TEXT_MIB)?;
    let (text, ..) = encoding_rs::UTF_8.decode(&bytes);
    DomainList::parse(&text).map_err(|problem| format!("{}, {problem}", path.display()))
}

pub fn open_database(path: &Path) -> Result<Database, String> {
    Database::new(read_whole(path, MAX_DATABASE_MIB)?)
        .map_err(|problem| format!("{} {problem}", path.display()))
}

/// A built-in pack by its name, or else the sheet at that path.
pub fn open_pack(name: &str, folder: &Path) -> Result<Arc<Pack>, String> {
    if let Some(pack) = Pack::built_in(name) {
        return Ok(pack);
    }
    let path = folder.join(name);
    let png = read_up_to(&path, render::MAX_FILE_BYTES + 1).map_err(|cause| {
        let (packs, path) = (Pack::BUILT_IN.join(", "), path.display());
        format!("{name:?} is not a built-in pack ({packs}), and the sheet {path} cannot be read: {cause}")
    })?;
    let pack = Pack::from_sheet(path.display().to_string(), &png);
    pack.map(Arc::new).map_err(|error| error.to_string())
}

/// The start of a file, which may be endless.
pub fn read_up_to(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}

fn read_whole(path: &Path, max_mib: u64) -> Result<Vec<u8>, String> {
    read_all(path, open(path)?, max_mib)
}

fn open(path: &Path) -> Result<File, String> {
    File::open(path).map_err(|error| cannot_read(path, error))
}

fn read_all(path: &Path, input: impl Read, max_mib: u64) -> Result<Vec<u8>, String> {
    let (max_bytes, mut bytes) = (max_mib << 20, Vec::new());
    let read = input.take(max_bytes + 1).read_to_end(&mut bytes);
    read.map_err(|error| cannot_read(path, error))?;
    if bytes.len() as u64 > max_bytes {
        let cause = format!("it is larger than {max_mib} MiB");
        return Err(cannot_read(path, cause));
    }
    Ok(bytes)
}

fn cannot_read(path: &Path, cause: impl Display) -> String {
    format!("cannot read {}: {cause}", path.display())
}
