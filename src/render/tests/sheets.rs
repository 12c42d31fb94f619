use std::io::Cursor;

use image::{DynamicImage, ImageFormat, Rgb, Rgba, RgbaImage};

use super::{Drawn, seeded};
use crate::puzzle::Kind;
use crate::render::look::tones::TONES;
use crate::render::{Distortion, Pack};

pub const CLEAR: [u8; 4] = [0; 4];
pub const WHITE: [u8; 4] = [255; 4];
pub const BLACK: [u8; 4] = [0, 0, 0, 255];
pub const COLOURS: [[u8; 4]; 4] = [
    [220, 30, 40, 255],
    [20, 140, 60, 255],
    [30, 70, 210, 255],
    [240, 190, 0, 255],
];

/// Square n has a block in its nth quarter.
pub fn blocks(side: u32, inks: [[u8; 4]; 4], ground: [u8; 4]) -> RgbaImage {
    RgbaImage::from_fn(4 * side, side, |x, y| {
        let (square, across, down) = (x / side, x % side * 8 / side, y * 8 / side);
        let is_ink =
            across.abs_diff(2 + square % 2 * 3) < 2 && down.abs_diff(2 + square / 2 * 3) < 2;
        Rgba(if is_ink {
            inks[square as usize]
        } else {
            ground
        })
    })
}

pub fn png(image: impl Into<DynamicImage>) -> Vec<u8> {
    let mut png = Cursor::new(Vec::new());
    image.into().write_to(&mut png, ImageFormat::Png).unwrap();
    png.into_inner()
}

pub fn open(png: &[u8]) -> Pack {
    Pack::from_sheet("own.png".into(), png).unwrap()
}

pub fn refusal(png: &[u8]) -> String {
    let checked = Pack::from_sheet("own.png".into(), png).and_then(|pack| pack.check(Kind::Sudoku));
    let message = checked.unwrap_err().to_string();
    assert!(message.contains("own.png"), "{message}");
    message
}

/// Asserts that every clue shows the block of its value in that colour, and paper opposite.
fn assert_shows(png: &[u8], inks: [[u8; 3]; 4], monochrome: bool) {
    let drawn = Drawn::new(Kind::Sudoku, &open(png), Distortion::Off, &mut seeded());
    assert_eq!(drawn.picture.monochrome, monochrome);
    for &(cell, value) in &drawn.layout.clues {
        let (clue, square) = (drawn.cell(cell), u32::from(value - 1));
        let (x, y) = (50 + square % 2 * 60, 50 + square / 2 * 60);
        assert_eq!(clue[(x, y)], Rgb(inks[square as usize]));
        assert_eq!(clue[(160 - x, 160 - y)], Rgb([255; 3]));
    }
    let (cell, value) = drawn.layout.clues[0];
    let shown = drawn.candidate(value);
    assert!(
        drawn
            .cell(cell)
            .pixels()
            .zip(shown.pixels())
            .all(|(a, b)| a[1].abs_diff(b[1]) <= 2)
    );
}

fn rgb(colours: [[u8; 4]; 4]) -> [[u8; 3]; 4] {
    colours.map(|[r, g, b, _]| [r, g, b])
}

/// Two bits a pixel with a transparent entry, in the seven passes of Adam7.
fn interlaced_palette(sheet: &RgbaImage) -> Vec<u8> {
    let passes = [
        [0, 0, 8, 8],
        [4, 0, 8, 8],
        [0, 4, 4, 8],
        [2, 0, 4, 4],
        [0, 2, 2, 4],
        [1, 0, 2, 2],
        [0, 1, 1, 2],
    ];
    let mut rows = Vec::new();
    for [left, top, across, down] in passes {
        for y in (top..sheet.height()).step_by(down as usize) {
            let xs = (left..sheet.width()).step_by(across as usize);
            let indices: Vec<u8> = xs.map(|x| sheet[(x, y)][3] / 255).collect();
            rows.push(0);
            rows.extend(
                indices
                    .chunks(4)
                    .map(|four| four.iter().fold(0, |byte, i| byte << 2 | i)),
            );
        }
    }
    let mut info = png::Info::with_size(sheet.width(), sheet.height());
    (info.color_type, info.bit_depth) = (png::ColorType::Indexed, png::BitDepth::Two);
    (info.palette, info.trns) = (Some(vec![9; 6].into()), Some(vec![0].into()));
    info.interlaced = true;
    let (mut png, mut data) = (Vec::new(), Vec::new());
    crate::render::png::Codebook::fit(&rows, 5).compress(&rows, &mut data);
    let mut writer = png::Encoder::with_info(&mut png, info)
        .unwrap()
        .write_header()
        .unwrap();
    writer.write_chunk(png::chunk::IDAT, &data).unwrap();
    drop(writer);
    assert_eq!(png[28], 1, "the header says interlaced");
    png
}

#[test]
fn a_sheet_in_one_ink_may_have_any_format_size_and_polarity() {
    let sheet = |side, ink, ground| DynamicImage::from(blocks(side, [ink; 4], ground));
    for png in [
        png(sheet(160, BLACK, WHITE).into_luma8()),
        png(sheet(16, BLACK, WHITE).into_luma16()),
        png(sheet(33, WHITE, BLACK).into_rgb8()),
        png(sheet(200, WHITE, CLEAR).into_luma_alpha8()),
        png(sheet(48, [150, 150, 150, 255], CLEAR).into_rgba16()),
        interlaced_palette(&blocks(32, [BLACK; 4], CLEAR)),
    ] {
        assert_shows(&png, [TONES[3]; 4], true);
    }
}

#[test]
fn a_sheet_in_colours_or_greys_keeps_them() {
    let on_white = DynamicImage::from(blocks(40, COLOURS, WHITE));
    assert_shows(&png(on_white.into_rgb16()), rgb(COLOURS), false);
    assert_shows(&png(blocks(160, COLOURS, CLEAR)), rgb(COLOURS), false);
    let greys = [0, 60, 120, 180].map(|grey| [grey, grey, grey, 255]);
    assert_shows(&png(blocks(64, greys, WHITE)), rgb(greys), false);
}

#[test]
fn symbols_that_fill_their_squares_stay_in_their_cells() {
    let colours = RgbaImage::from_fn(4, 1, |x, _| Rgba(COLOURS[x as usize]));
    let mut frames = blocks(32, [CLEAR; 4], BLACK);
    frames.put_pixel(0, 0, Rgba(CLEAR));
    for pack in [open(&png(colours)), open(&png(frames))] {
        for level in Distortion::ALL {
            let drawn = Drawn::new(Kind::Match, &pack, level, &mut seeded());
            let is_marked = |pixel: &&Rgb<u8>| pixel.0 != [255; 3];
            let inside: Vec<usize> = drawn
                .clues()
                .map(|clue| clue.pixels().filter(is_marked).count())
                .collect();
            assert!(inside.iter().all(|&count| count > 4000));
            assert_eq!(
                drawn.pixels.pixels().filter(is_marked).count(),
                inside.iter().sum::<usize>()
            );
        }
    }
}

#[test]
fn fine_lines_are_drawn_unbroken_and_alone() {
    let is_line = |x: u32, y: u32| x % 160 == 22 + 31 * (x / 160) || y == 0 || y == 159;
    let sheet = RgbaImage::from_fn(640, 160, |x, y| {
        Rgba(if is_line(x, y) { BLACK } else { WHITE })
    });
    let (pack, rng) = (open(&png(sheet)), &mut seeded());
    let strip = Drawn::new(Kind::Sudoku, &pack, Distortion::Off, rng).strip();
    for x in [22, 213, 404, 595] {
        assert!((0..160).all(|y| strip[(x, y)][3] == 255));
    }
    for clue in Drawn::new(Kind::Sudoku, &pack, Distortion::Normal, rng).clues() {
        let marked = clue.pixels().filter(|pixel| pixel.0 != [255; 3]).count();
        assert!((1500..5000).contains(&marked), "{marked}");
    }
}

#[test]
fn an_unfit_sheet_is_refused_by_name_and_cause() {
    let good = blocks(32, [BLACK; 4], WHITE);
    let changed = |sheet: &RgbaImage, source: &dyn Fn(u32, u32) -> (u32, u32)| {
        png(RgbaImage::from_fn(128, 32, |x, y| sheet[source(x, y)]))
    };
    for sheet in [
        &good,
        &blocks(32, COLOURS, CLEAR),
        &blocks(32, COLOURS, BLACK),
    ] {
        let third_empty = changed(sheet, &|x, y| if x / 32 == 2 { (0, 0) } else { (x, y) });
        assert!(refusal(&third_empty).contains("square 3 is empty"));
        let first_again = changed(sheet, &|x, y| (x % 96, y));
        assert!(refusal(&first_again).contains("squares 1 and 4 look identical"));
    }
    let cropped = |width| png(DynamicImage::from(good.clone()).crop_imm(0, 0, width, 32));
    let whole = png(good.clone());
    for (png, cause) in [
        (cropped(100), "not a strip"),
        (cropped(16), "not a strip"),
        (cropped(96), "too few squares: 3, and sudoku needs 4"),
        (png(RgbaImage::new(4, 1)), "square 1 is empty"),
        (png(RgbaImage::new(1000, 1)), "too large"),
        (whole[..whole.len() / 2].to_vec(), "not a readable PNG"),
        (png(RgbaImage::new(70_000, 1)), "a width of 65535 px"),
        (vec![0; 33 << 20], "too large"),
    ] {
        let message = refusal(&png);
        assert!(message.contains(cause), "{message}");
    }
    assert!(open(&whole).check(Kind::Sudoku6).is_err());
}

#[test]
fn a_huge_sheet_is_refused_from_its_header() {
    let mut png = Vec::new();
    let mut writer = png::Encoder::new(&mut png, 80_000, 20_000)
        .write_header()
        .unwrap();
    writer.write_chunk(png::chunk::IDAT, &[]).unwrap();
    drop(writer);
    assert!(refusal(&png).contains("too large at 80000×20000 px"));
}
