//! Compresses the finished files and writes the table that `src/http/assets.rs` includes.

use std::fmt::Write as _;
use std::fs;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::io::{self, Read};
use std::path::Path;

use crate::Result;

/// The best quality takes seconds, which a build that does not minify would rather save.
const BROTLI_QUALITY: u32 = if cfg!(feature = "minify") { 11 } else { 2 };

#[derive(Hash)]
pub struct Asset {
    route: String,
    body: String,
}

impl Asset {
    pub fn new(route: String, body: String) -> Self {
        Self { route, body }
    }
}

pub fn fingerprint(content: &impl Hash) -> String {
    let mut hasher = DefaultHasher::new();
    content.hash(&mut hasher);
    format!("{:012x}", hasher.finish() >> 16)
}

pub fn write(out: &Path, assets: &[Asset], version: &str, languages: &[String]) -> Result<()> {
    let mut table = format!(
        "pub const LANGUAGES: &[&str] = &{languages:?};
        const VERSION: &str = {version:?};
        static ASSETS: &[Asset] = &["
    );
    for Asset { route, body } in assets {
        let hash = fingerprint(body);
        let bytes = body.as_bytes();
        let file = |extension: &str, content: &mut dyn Read| -> Result<String> {
            let name = format!("{hash}.{extension}");
            write_once(&out.join(&name), content)?;
            Ok(format!(
                "include_bytes!(concat!(env!(\"OUT_DIR\"), \"/{name}\"))"
            ))
        };
        writeln!(
            table,
            "Asset {{ route: {route:?}, hash: {hash:?}, plain: {}, gzip: {}, brotli: {} }},",
            file("txt", &mut &*bytes)?,
            file(
                "gz",
                &mut flate2::read::GzEncoder::new(bytes, flate2::Compression::best())
            )?,
            file(
                "br",
                &mut brotli::CompressorReader::new(bytes, 4096, BROTLI_QUALITY, 16)
            )?,
        )?;
    }
    Ok(fs::write(out.join("assets.rs"), table + "];\n")?)
}

/// Files are named by their content, so one that exists is right. Brotli is slow in a debug build.
fn write_once(path: &Path, content: &mut dyn Read) -> io::Result<()> {
    if path.exists() {
        return Ok(());
    }
    let partial = path.with_extension("partial");
    io::copy(content, &mut fs::File::create(&partial)?)?;
    fs::rename(partial, path)
}
