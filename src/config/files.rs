//! Reads the files that a config names.

use std::fs::File;
use std::io::{self, Read};
use std::path::Path;
use std::sync::Arc;

use crate::render::{self, Pack};

/// Far more than any config or secret needs. It stops a path such as `/dev/zero`.
const MAX_TEXT_BYTES: u64 = 16 << 20;

/// UTF-8, or whatever a byte order mark says: `>` in Windows PowerShell writes UTF-16.
pub fn read_text(path: &Path) -> Result<String, String> {
    let failed = |cause: &str| format!("cannot read {}: {cause}", path.display());
    let bytes = read_up_to(path, MAX_TEXT_BYTES + 1).map_err(|error| failed(&error.to_string()))?;
    if bytes.len() as u64 > MAX_TEXT_BYTES {
        return Err(failed("it is larger than 16 MiB"));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into()),
        (.., true) => Err(failed("it is not UTF-8 text; save it as UTF-8")),
    }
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
    let pack = Pack::from_png(path.display().to_string(), &png);
    pack.map(Arc::new).map_err(|error| error.to_string())
}

/// The start of a file, which may be endless.
pub fn read_up_to(path: &Path, max_bytes: u64) -> io::Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)?.take(max_bytes).read_to_end(&mut bytes)?;
    Ok(bytes)
}
