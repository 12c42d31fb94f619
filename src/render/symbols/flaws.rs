//! Signs that a sheet is not what its maker meant. Each can be mistaken, so none is an error.

use std::ops::Range;

use image::{ImageBuffer, Pixel, Rgba, RgbaImage};

use crate::render::sizes::SQUARE;

const SIDE: u32 = SQUARE as u32;
/// A square with fewer marked pixels is empty, and two that differ in fewer are identical.
pub const MIN_PIXELS: usize = 32;
/// A symbol that crosses a border in fewer rows of pixels may only touch its neighbour.
const MIN_CROSSING: usize = 4;
/// Symbols in cells of their own are further apart than the digits of a number.
const COLUMN_GAP: u32 = SIDE / 12;
/// The least contrast ratio, as WCAG defines it. On white, cream has 1.05 and gold 1.4.
const MIN_CONTRAST: f32 = 1.3;

/// How every message explains the layout.
pub const LAYOUT: &str = "a sheet is one row of squares, each as wide as the sheet is high";

pub type Image<P> = ImageBuffer<P, Vec<u8>>;

/// Squares count from 1.
#[derive(Debug, PartialEq, thiserror::Error)]
pub enum Flaw {
    #[error("a symbol seems to be cut between squares {0} and {next}; {LAYOUT}", next = .0 + 1)]
    Cut(usize),
    #[error("it seems to have {0} rows, so that each square holds several symbols; {LAYOUT}")]
    Rows(u32),
    #[error("each square seems to hold {0} symbols side by side; {LAYOUT}")]
    Columns(u32),
    #[error(
        "square {first} is all but invisible{more}; transparency is drawn as white, so use more \
         contrast, add an outline, or make all symbols black",
        more = if *.others > 0 { format!(", like {others} more") } else { String::new() }
    )]
    Faint { first: usize, others: usize },
}

/// Looks for signs that the symbols are not laid out one to a square.
pub fn layout<P: Pixel<Subpixel = u8>>(
    squares: &[Image<P>],
    is_marked: impl Fn(&P) -> bool,
    differ: impl Fn(&P, &P) -> bool,
) -> Option<Flaw> {
    let rows = || bands(squares, 1, |square, y, x| is_marked(&square[(x, y)]));
    let columns = || {
        bands(squares, COLUMN_GAP, |square, x, y| {
            is_marked(&square[(x, y)])
        })
    };
    rows()
        .map(Flaw::Rows)
        .or_else(|| first_cut(squares, &is_marked, differ).map(Flaw::Cut))
        .or_else(|| columns().map(Flaw::Columns))
}

/// Into how many equal bands, if any, clear gaps divide all squares. Most must use every band.
fn bands<S>(squares: &[S], gap: u32, is_marked: impl Fn(&S, u32, u32) -> bool) -> Option<u32> {
    let has_marks = |square, mut lines: Range<u32>| {
        lines.any(|line| (0..SIDE).any(|along| is_marked(square, line, along)))
    };
    (2..=6).rev().find(|&count| {
        let start = |band| band * SIDE / count;
        let gap_before = |band| start(band) - gap / 2..start(band) + gap.div_ceil(2);
        let is_divided = |square| (1..count).all(|band| !has_marks(square, gap_before(band)));
        let is_full =
            |square| (0..count).all(|band| has_marks(square, start(band)..start(band + 1)));
        let full = || squares.iter().filter(|&square| is_full(square)).count();
        squares.iter().all(is_divided) && 2 * full() > squares.len()
    })
}

/// The first square whose symbol runs on into the next.
fn first_cut<P: Pixel<Subpixel = u8>>(
    squares: &[Image<P>],
    is_marked: impl Fn(&P) -> bool,
    differ: impl Fn(&P, &P) -> bool,
) -> Option<usize> {
    let (first, last) = (squares.first()?, squares.last()?);
    let ends = |y| [&first[(0, y)], &last[(SIDE - 1, y)]];
    let is_cut = |&place: &usize| {
        let crosses = |&y: &u32| {
            let (left, right) = (&squares[place - 1][(SIDE - 1, y)], &squares[place][(0, y)]);
            // A frame around each square also shows at both ends of the sheet.
            let is_frame = ends(y).iter().all(|end| !differ(end, left));
            is_marked(left) && is_marked(right) && !differ(left, right) && !is_frame
        };
        (0..SIDE).filter(crosses).count() >= MIN_CROSSING
    };
    let cuts: Vec<usize> = (1..squares.len()).filter(is_cut).collect();
    // Where symbols fill their squares, some neighbours meet by chance.
    let has_margins = (0..SIDE).flat_map(ends).all(|end| !is_marked(end));
    let is_plain = has_margins || 2 * cuts.len() >= squares.len();
    cuts.first().copied().filter(|_| is_plain)
}

/// Whether any square in colour fails to stand out from the ground.
pub fn faintness(squares: &[RgbaImage], ground: Rgba<u8>) -> Option<Flaw> {
    let ground = luminance(&ground);
    let stands_out = |pixel: &&Rgba<u8>| {
        let ratio = (luminance(pixel) + 0.05) / (ground + 0.05);
        ratio.max(ratio.recip()) >= MIN_CONTRAST
    };
    let is_faint =
        |square: &RgbaImage| square.pixels().filter(stands_out).nth(MIN_PIXELS).is_none();
    let mut faint = (1..).zip(squares).filter(|(_, square)| is_faint(square));
    Some(Flaw::Faint {
        first: faint.next()?.0,
        others: faint.count(),
    })
}

fn luminance(&Rgba([r, g, b, _]): &Rgba<u8>) -> f32 {
    let linear = |value: u8| (f32::from(value) / 255.0).powf(2.2);
    0.2126 * linear(r) + 0.7152 * linear(g) + 0.0722 * linear(b)
}
