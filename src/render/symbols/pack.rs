//! A set of symbols: one of the built-in ones, or a site's own sheet.

use std::fmt;
use std::sync::{Arc, OnceLock};

use image::{GrayImage, ImageFormat};
use rand::seq::index;
use rand::{CryptoRng, Rng, RngExt};

use super::flaws::{Flaw, LAYOUT};
use super::sheet::{self, SheetError, Squares};
use crate::puzzle::{Kind, Puzzle};
use crate::render::layout::Layout;
use crate::render::look::{ColourPainter, Distortion, InkPainter};
use crate::render::sizes::SQUARE;

/// What a visitor sees of a puzzle.
#[cfg_attr(test, derive(Default))]
pub struct Picture {
    pub png: Vec<u8>,
    /// The symbols to choose from, side by side in a PNG, for a board that has a picker.
    pub strip: Option<Arc<[u8]>>,
    /// Whether the picture has one ink, so that a page may recolour it.
    pub monochrome: bool,
}

pub struct Pack {
    name: String,
    pub(in crate::render) painter: Painter,
    symbols: usize,
    choice: Choice,
    flaws: Vec<Flaw>,
    /// The strips of the first 1, 2, 3… symbols, encoded when first needed.
    strips: Vec<OnceLock<Arc<[u8]>>>,
}

pub(in crate::render) enum Painter {
    Ink(InkPainter),
    Colour(ColourPainter),
}

/// Which of a pack's symbols a puzzle gets.
#[derive(Clone, Copy)]
enum Choice {
    /// The first ones, for symbols with a known order, such as digits.
    First,
    /// Random ones. The sheet has families of this many look-alikes, and each gives at most one.
    OnePerFamily(usize),
}

/// The sheets of [`Pack::BUILT_IN`]: white on black, a column for each symbol, a row for each typeface.
const SHEETS: [(&[u8], Choice); 4] = [
    (include_bytes!("../../../assets/digits.png"), Choice::First),
    (include_bytes!("../../../assets/letters.png"), Choice::First),
    (include_bytes!("../../../assets/shapes.png"), Choice::First),
    (
        include_bytes!("../../../assets/icons.png"),
        Choice::OnePerFamily(4),
    ),
];

#[derive(Debug, thiserror::Error)]
pub enum PackError {
    #[error("the sheet {name} cannot be used: {cause}")]
    Unfit { name: String, cause: SheetError },
    #[error("the sheet {name} has too few squares: {has}, and {kind} needs {}; {LAYOUT}", kind.spec().symbols)]
    TooFew {
        name: String,
        has: usize,
        kind: Kind,
    },
}

impl Pack {
    pub const BUILT_IN: [&str; 4] = ["digits", "letters", "shapes", "icons"];

    pub fn built_in(name: &str) -> Option<Arc<Self>> {
        static LOADED: [OnceLock<Arc<Pack>>; 4] = [const { OnceLock::new() }; 4];
        let number = Self::BUILT_IN.iter().position(|&known| known == name)?;
        let load = || Arc::new(Self::decode_built_in(number));
        Some(Arc::clone(LOADED[number].get_or_init(load)))
    }

    /// The pack of a site's own sheet.
    pub fn from_sheet(name: String, file: &[u8]) -> Result<Self, PackError> {
        let (squares, flaws) = match sheet::read(file) {
            Ok(read) => read,
            Err(cause) => return Err(PackError::Unfit { name, cause }),
        };
        let (symbols, painter) = match squares {
            Squares::Ink(squares) => {
                let faces: Vec<_> = squares.into_iter().map(|square| vec![square]).collect();
                (faces.len(), Painter::Ink(InkPainter::new(faces, false)))
            }
            Squares::Colour(squares) => {
                (squares.len(), Painter::Colour(ColourPainter::new(squares)))
            }
        };
        Ok(Self {
            flaws,
            ..Self::new(name, painter, symbols, Choice::OnePerFamily(1))
        })
    }

    fn decode_built_in(number: usize) -> Self {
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
        let painter = Painter::Ink(InkPainter::new(
            (0..width / SQUARE).map(faces).collect(),
            is_simple,
        ));
        Self::new(
            Self::BUILT_IN[number].into(),
            painter,
            width / SQUARE,
            choice,
        )
    }

    fn new(name: String, painter: Painter, symbols: usize, choice: Choice) -> Self {
        Self {
            name,
            painter,
            symbols,
            choice,
            flaws: Vec::new(),
            strips: vec![OnceLock::new(); symbols],
        }
    }

    /// A built-in pack's name, or a sheet's path.
    pub fn name(&self) -> &str {
        &self.name
    }

    pub fn is_monochrome(&self, level: Distortion) -> bool {
        matches!(self.painter, Painter::Ink(_)) && level != Distortion::Strong
    }

    pub fn squares(&self) -> usize {
        self.symbols
    }

    /// What seems wrong with a sheet that can still be used.
    pub fn warnings(&self) -> impl Iterator<Item = String> {
        let (name, squares) = (&self.name, self.symbols);
        let warning = move |flaw| format!("the sheet {name} is read as {squares} squares: {flaw}");
        self.flaws.iter().map(warning)
    }

    /// Whether the pack has enough symbols. Only a pack that passes may be drawn with.
    pub fn check(&self, kind: Kind) -> Result<(), PackError> {
        if self.symbols >= kind.spec().symbols {
            return Ok(());
        }
        Err(PackError::TooFew {
            name: self.name.clone(),
            has: self.symbols,
            kind,
        })
    }

    pub fn draw(&self, puzzle: &Puzzle, level: Distortion, rng: &mut impl CryptoRng) -> Picture {
        let layout = &Layout::of(puzzle);
        let chosen = self.choose(layout.symbols, rng);
        Picture {
            png: match &self.painter {
                Painter::Ink(painter) => painter.picture(layout, &chosen, level, rng),
                Painter::Colour(painter) => painter.picture(layout, &chosen, level, rng),
            },
            strip: layout.has_picker.then(|| self.strip(&chosen)),
            monochrome: self.is_monochrome(level),
        }
    }

    /// The squares that stand for the values 1 to `count`, in the sheet's order.
    pub(in crate::render) fn choose(&self, count: usize, rng: &mut dyn Rng) -> Vec<usize> {
        let Choice::OnePerFamily(size) = self.choice else {
            return (0..count).collect();
        };
        let mut families = index::sample(rng, self.symbols / size, count).into_vec();
        families.sort_unstable();
        let member = |family| family * size + rng.random_range(..size);
        families.into_iter().map(member).collect()
    }

    fn strip(&self, chosen: &[usize]) -> Arc<[u8]> {
        let encode = || match &self.painter {
            Painter::Ink(painter) => painter.strip(chosen).into(),
            Painter::Colour(painter) => painter.strip(chosen).into(),
        };
        if chosen.iter().copied().eq(0..chosen.len()) {
            Arc::clone(self.strips[chosen.len() - 1].get_or_init(encode))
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
