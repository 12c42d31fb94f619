//! Reads a site's own sprite sheet, and refuses one that would make unfair puzzles.

use image::imageops::{self, FilterType};
use image::{GrayImage, Luma, Pixel, Rgba, RgbaImage};

use super::decode::{DecodeError, decode, may_be_lossy};
use super::flaws::{self, Flaw, Image, LAYOUT, MIN_PIXELS};
use crate::render::sizes::SQUARE;

pub const MAX_SQUARES: u32 = 128;
/// Channel values closer than this look alike.
const ALIKE: u8 = 24;

/// The squares of a sheet, at the size of a cell.
pub enum Squares {
    /// Coverage: 255 is all ink.
    Ink(Vec<GrayImage>),
    /// Colours as they look on white, with the opacity that they had.
    Colour(Vec<RgbaImage>),
}

#[derive(Debug, thiserror::Error)]
pub enum SheetError {
    #[error(transparent)]
    Undecodable(#[from] DecodeError),
    #[error("it is too large at {0}×{1} px: it may have {MAX_SQUARES} squares")]
    TooMany(u32, u32),
    #[error(
        "it is not a strip of squares: its width, {0} px, is no multiple of its height, {1} px; \
         {LAYOUT}"
    )]
    NotAStrip(u32, u32),
    #[error("square {0} is empty, or too close to the background's colour; {LAYOUT}")]
    Empty(usize),
    #[error("squares {0} and {1} look identical")]
    Identical(usize, usize),
}

pub fn read(file: &[u8]) -> Result<(Squares, Vec<Flaw>), SheetError> {
    let mut sheet = decode(file)?;
    let (width, height) = sheet.dimensions();
    if width / height > MAX_SQUARES {
        return Err(SheetError::TooMany(width, height));
    }
    if width % height != 0 {
        return Err(SheetError::NotAStrip(width, height));
    }
    let noise = if may_be_lossy(file) { ALIKE } else { 0 };
    let ground = background(&sheet, noise);
    if let Some(coverage) = as_one_ink(&sheet, ground[1]) {
        let squares: Vec<GrayImage> = split(&coverage).map(full_contrast).collect();
        let is_ink = |pixel: &Luma<u8>| pixel[0] >= 128;
        let differ = |a: &Luma<u8>, b: &Luma<u8>| a[0].abs_diff(b[0]) >= 128;
        check(&squares, is_ink, differ)?;
        let flaw = flaws::layout(&squares, is_ink, differ);
        return Ok((Squares::Ink(squares), Vec::from_iter(flaw)));
    }
    sheet
        .pixels_mut()
        .for_each(|pixel| *pixel = on_white(*pixel));
    let squares: Vec<RgbaImage> = split(&sheet).collect();
    let differ = |a: &Rgba<u8>, b: &Rgba<u8>| (0..3).any(|c| a[c].abs_diff(b[c]) >= ALIKE);
    let is_marked = |pixel: &Rgba<u8>| differ(pixel, &ground);
    check(&squares, is_marked, differ)?;
    let found = [
        flaws::layout(&squares, is_marked, differ),
        flaws::faintness(&squares, ground),
    ];
    Ok((
        Squares::Colour(squares),
        found.into_iter().flatten().collect(),
    ))
}

fn split<P: Pixel<Subpixel = u8> + 'static>(sheet: &Image<P>) -> impl Iterator<Item = Image<P>> {
    let side = sheet.height();
    (0..sheet.width() / side).map(move |place| {
        let square = imageops::crop_imm(sheet, place * side, 0, side, side);
        imageops::resize(
            &*square,
            SQUARE as u32,
            SQUARE as u32,
            FilterType::CatmullRom,
        )
    })
}

fn check<P: Pixel<Subpixel = u8>>(
    squares: &[Image<P>],
    is_marked: impl Fn(&P) -> bool,
    differ: impl Fn(&P, &P) -> bool,
) -> Result<(), SheetError> {
    for (place, square) in squares.iter().enumerate() {
        let mut marked = square.pixels().filter(|pixel| is_marked(pixel));
        if marked.nth(MIN_PIXELS).is_none() {
            return Err(SheetError::Empty(place + 1));
        }
        let is_identical = |other: &Image<P>| {
            let pairs = square.pixels().zip(other.pixels());
            pairs
                .filter(|(a, b)| differ(a, b))
                .nth(MIN_PIXELS)
                .is_none()
        };
        if let Some(earlier) = squares[..place].iter().position(is_identical) {
            return Err(SheetError::Identical(earlier + 1, place + 1));
        }
    }
    Ok(())
}

/// How much ink each pixel has, if the sheet is one grey on another grey or on transparency.
fn as_one_ink(sheet: &RgbaImage, ground: u8) -> Option<GrayImage> {
    let (mut darkest, mut lightest) = (255, 0);
    for &Rgba([r, g, b, _]) in sheet.pixels().filter(|pixel| pixel[3] >= 64) {
        if r.max(g).max(b) - r.min(g).min(b) >= ALIKE {
            return None;
        }
        (darkest, lightest) = (g.min(darkest), g.max(lightest));
    }
    let is_cut_out = lightest.saturating_sub(darkest) < ALIKE && sheet.pixels().any(|p| p[3] < 64);
    let coverage = GrayImage::from_fn(sheet.width(), sheet.height(), |x, y| match is_cut_out {
        true => Luma([sheet[(x, y)][3]]),
        false => Luma([on_white(sheet[(x, y)])[1].abs_diff(ground)]),
    });
    let coverage = full_contrast(coverage);
    (!has_shades(&coverage)).then_some(coverage)
}

/// Whether there are areas of a middle tone. Anti-aliased edges do not count.
fn has_shades(coverage: &GrayImage) -> bool {
    let width = coverage.width() as usize;
    let tones = coverage.as_raw();
    let is_shade = |&at: &usize| {
        let around = [at - 1, at + 1, at - width, at + width];
        (ALIKE..200).contains(&tones[at])
            && around.iter().all(|&n| tones[n].abs_diff(tones[at]) < 12)
    };
    let shades = (width..tones.len().saturating_sub(width)).filter(is_shade);
    shades.count() * 50 > tones.iter().filter(|&&tone| tone >= ALIKE).count()
}

/// Makes the darkest pixel full ink, so that grey ink and fine lines survive.
fn full_contrast(mut coverage: GrayImage) -> GrayImage {
    let most = coverage.iter().copied().max().unwrap_or(0);
    if (ALIKE..255).contains(&most) {
        for tone in coverage.iter_mut() {
            *tone = (u32::from(*tone) * 255 / u32::from(most)) as u8;
        }
    }
    coverage
}

/// The colour of most of the squares' corners, if it covers a fifth of the sheet; otherwise white.
/// Corners count as one colour if they differ by at most `noise`.
fn background(sheet: &RgbaImage, noise: u8) -> Rgba<u8> {
    let last = sheet.height() - 1;
    let corners: Vec<Rgba<u8>> = (0..sheet.width())
        .step_by(sheet.height() as usize)
        .flat_map(|x| [(x, 0), (x + last, 0), (x, last), (x + last, last)])
        .map(|corner| on_white(sheet[corner]))
        .collect();
    let is_common = |colour: &&Rgba<u8>| {
        let is_same = |other: &&Rgba<u8>| (0..4).all(|c| other[c].abs_diff(colour[c]) <= noise);
        2 * corners.iter().filter(is_same).count() > corners.len()
    };
    let is_widespread = |colour: &&Rgba<u8>| {
        let alike = sheet
            .pixels()
            .filter(|&&pixel| on_white(pixel)[1].abs_diff(colour[1]) < ALIKE);
        5 * alike.count() > sheet.pixels().len()
    };
    *corners
        .iter()
        .find(is_common)
        .filter(is_widespread)
        .unwrap_or(&Rgba([255; 4]))
}

fn on_white(Rgba([r, g, b, opacity]): Rgba<u8>) -> Rgba<u8> {
    let blend = |value: u8| 255 - (u32::from(255 - value) * u32::from(opacity) / 255) as u8;
    Rgba([blend(r), blend(g), blend(b), opacity])
}
