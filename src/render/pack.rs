//! A set of symbols: one of the built-in ones, or a site's own sheet.

use std::{
    fmt,
    fs::File,
    io::{self, Read},
    path::{Path, PathBuf},
    sync::{Arc, OnceLock},
};

use base64::{Engine, prelude::BASE64_STANDARD};
use image::{GrayImage, ImageFormat};
use rand::{Rng, RngExt, seq::index};

use super::{
    Distortion, Picture, SQUARE,
    colour::ColourArt,
    ink::InkArt,
    layout::Layout,
    sheet::{self, SheetError, Squares},
};
use crate::puzzle::Kind;

pub struct Pack {
    name: String,
    pub(super) art: Art,
    symbols: usize,
    choice: Choice,
    /// The strips of the first 1, 2, 3… symbols, encoded when first needed.
    strips: Vec<OnceLock<Arc<str>>>,
}

pub(super) enum Art {
    Ink(InkArt),
    Colour(ColourArt),
}

/// Which of a pack's symbols a puzzle gets.
#[derive(Clone, Copy)]
enum Choice {
    /// The first ones, because they count or spell.
    First,
    /// Any, but only one from each run of this many, which look alike.
    OnePerFamily(usize),
}

/// The sheets of [`Pack::BUILT_IN`]: white on black, a column to a symbol, a row to a face.
const SHEETS: [(&[u8], Choice); 4] = [
    (include_bytes!("../../assets/digits.png"), Choice::First),
    (include_bytes!("../../assets/letters.png"), Choice::First),
    (include_bytes!("../../assets/shapes.png"), Choice::First),
    (
        include_bytes!("../../assets/icons.png"),
        Choice::OnePerFamily(4),
    ),
];

#[derive(Debug, thiserror::Error)]
pub enum PackError {
    #[error(
        "{name:?} is not a built-in pack ({packs}), and the sheet {path} cannot be read: {cause}",
        packs = Pack::BUILT_IN.join(", ")
    )]
    Unreadable {
        name: String,
        path: PathBuf,
        cause: io::Error,
    },
    #[error("the sheet {path} cannot be used: {cause}")]
    Unfit { path: PathBuf, cause: SheetError },
    #[error("the sheet {name} has too few squares: {has}, and {kind} needs {}", kind.symbols())]
    TooFew {
        name: String,
        has: usize,
        kind: Kind,
    },
}

impl Pack {
    pub const BUILT_IN: [&str; 4] = ["digits", "letters", "shapes", "icons"];

    /// A built-in pack by its name, or else the sheet at that path.
    pub fn open(name_or_path: &str, relative_to: &Path) -> Result<Arc<Self>, PackError> {
        static LOADED: [OnceLock<Arc<Pack>>; 4] = [const { OnceLock::new() }; 4];
        if let Some(number) = Self::BUILT_IN.iter().position(|&name| name == name_or_path) {
            let load = || Arc::new(Self::built_in(number));
            return Ok(LOADED[number].get_or_init(load).clone());
        }
        let path = relative_to.join(name_or_path);
        let mut png = Vec::new();
        let read = |file: File| file.take(sheet::MAX_FILE_BYTES + 1).read_to_end(&mut png);
        if let Err(cause) = File::open(&path).and_then(read) {
            let name = name_or_path.to_owned();
            return Err(PackError::Unreadable { name, path, cause });
        }
        Self::from_png(&path, &png).map(Arc::new)
    }

    /// The pack of a sheet that is already in memory. Errors call it `path`.
    pub fn from_png(path: &Path, png: &[u8]) -> Result<Self, PackError> {
        let squares = sheet::read(png).map_err(|cause| PackError::Unfit {
            path: path.to_owned(),
            cause,
        })?;
        let (symbols, art) = match squares {
            Squares::Ink(squares) => {
                let faces: Vec<_> = squares.into_iter().map(|square| vec![square]).collect();
                (faces.len(), Art::Ink(InkArt::new(faces, false)))
            }
            Squares::Colour(squares) => (squares.len(), Art::Colour(ColourArt::new(squares))),
        };
        let name = path.display().to_string();
        Ok(Self::new(name, art, symbols, Choice::OnePerFamily(1)))
    }

    fn built_in(number: usize) -> Self {
        let (png, choice) = SHEETS[number];
        let sheet = image::load_from_memory_with_format(png, ImageFormat::Png)
            .expect("the built-in sheets are valid")
            .into_luma8();
        let is_simple = Self::BUILT_IN[number] != "icons";
        let width = sheet.width() as usize;
        let square = |band: &[u8], symbol: usize| {
            let mut square = GrayImage::new(SQUARE as u32, SQUARE as u32);
            for (to, from) in square.chunks_mut(SQUARE).zip(band.chunks(width)) {
                to.copy_from_slice(&from[symbol * SQUARE..][..SQUARE]);
            }
            square
        };
        let faces = |symbol| {
            sheet
                .chunks(width * SQUARE)
                .map(|band| square(band, symbol))
                .collect()
        };
        let art = Art::Ink(InkArt::new(
            (0..width / SQUARE).map(faces).collect(),
            is_simple,
        ));
        Self::new(Self::BUILT_IN[number].into(), art, width / SQUARE, choice)
    }

    fn new(name: String, art: Art, symbols: usize, choice: Choice) -> Self {
        Self {
            name,
            art,
            symbols,
            choice,
            strips: vec![OnceLock::new(); symbols],
        }
    }

    /// A built-in pack's name, or a sheet's path.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// Whether the pack has enough symbols. Only a pack that passes may be drawn with.
    pub fn check(&self, kind: Kind) -> Result<(), PackError> {
        if self.symbols >= kind.symbols() {
            return Ok(());
        }
        Err(PackError::TooFew {
            name: self.name.clone(),
            has: self.symbols,
            kind,
        })
    }

    pub(super) fn draw(&self, layout: &Layout, level: Distortion, rng: &mut dyn Rng) -> Picture {
        let chosen = self.choose(layout.symbols, rng);
        Picture {
            png: match &self.art {
                Art::Ink(art) => art.picture(layout, &chosen, level, rng),
                Art::Colour(art) => art.picture(layout, &chosen, level, rng),
            },
            strip: layout.has_picker.then(|| self.strip(&chosen)),
            monochrome: matches!(self.art, Art::Ink(_)) && level != Distortion::Strong,
        }
    }

    /// The squares that stand for the values 1 to `count`, in the sheet's order.
    pub(super) fn choose(&self, count: usize, rng: &mut dyn Rng) -> Vec<usize> {
        let Choice::OnePerFamily(size) = self.choice else {
            return (0..count).collect();
        };
        let mut families = index::sample(rng, self.symbols / size, count).into_vec();
        families.sort_unstable();
        let member = |family| family * size + rng.random_range(..size);
        families.into_iter().map(member).collect()
    }

    fn strip(&self, chosen: &[usize]) -> Arc<str> {
        let encode = || {
            let png = match &self.art {
                Art::Ink(art) => art.strip(chosen),
                Art::Colour(art) => art.strip(chosen),
            };
            let mut url = String::from("data:image/png;base64,");
            BASE64_STANDARD.encode_string(png, &mut url);
            Arc::from(url)
        };
        if chosen.iter().copied().eq(0..chosen.len()) {
            self.strips[chosen.len() - 1].get_or_init(encode).clone()
        } else {
            encode()
        }
    }
}

impl fmt::Debug for Pack {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Pack").field(&self.name).finish()
    }
}
