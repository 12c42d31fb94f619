//! The files that a sheet may come in.

use std::io::Cursor;

use image::{DynamicImage, ImageFormat, Rgba, RgbaImage};

use super::sheets::{BLACK, CLEAR, COLOURS, WHITE, blocks, open, png, refusal};
use super::{Drawn, seeded};
use crate::puzzle::Kind;
use crate::render::Distortion;

fn fixture(name: &str) -> Vec<u8> {
    std::fs::read(format!("src/render/tests/fixtures/{name}")).unwrap()
}

fn lossless_webp(sheet: &RgbaImage) -> Vec<u8> {
    let mut file = Cursor::new(Vec::new());
    sheet.write_to(&mut file, ImageFormat::WebP).unwrap();
    file.into_inner()
}

/// Asserts that a file gives the picture that this sheet gives as a PNG, but for compression noise.
fn assert_looks_like(name: &str, file: &[u8], sheet: &RgbaImage) {
    let [found, expected] = [file, &png(sheet.clone())]
        .map(|file| Drawn::new(Kind::Sudoku, &open(file), Distortion::Off, &mut seeded()));
    assert_eq!(
        found.picture.monochrome, expected.picture.monochrome,
        "{name}"
    );
    let pairs = found.pixels.iter().zip(expected.pixels.iter());
    let wrong = pairs.filter(|(a, b)| a.abs_diff(**b) > 64).count();
    assert!(wrong < found.pixels.len() / 200, "{name}: {wrong}");
    assert_eq!(open(file).warnings().count(), 0, "{name}");
}

#[test]
fn jpeg_and_webp_give_the_same_symbols_as_png() {
    let (colour, ink) = (blocks(64, COLOURS, WHITE), blocks(64, [BLACK; 4], WHITE));
    for (name, sheet) in [
        ("progressive.jpg", &colour),
        ("cmyk.jpg", &colour),
        ("turned.jpg", &colour),
        ("turned.webp", &colour),
        ("animated.webp", &colour),
        ("grey.jpg", &ink),
        ("alpha.webp", &ink),
    ] {
        assert_looks_like(name, &fixture(name), sheet);
    }
    let cut_out = blocks(64, COLOURS, CLEAR);
    assert_looks_like("lossless", &lossless_webp(&cut_out), &cut_out);
}

#[test]
fn a_png_is_turned_as_its_exif_chunk_says_wherever_that_stands() {
    let sheet = blocks(64, COLOURS, WHITE);
    let (on_end, upside_down) = (
        image::imageops::rotate270(&sheet),
        image::imageops::rotate180(&sheet),
    );
    // The last tag is outdated, since its pixels are a row already.
    for (pixels, tag) in [(&on_end, 6), (&upside_down, 3), (&sheet, 6)] {
        let exif = [
            b"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0",
            &[tag, 0, 0, 0, 0, 0, 0, 0][..],
        ]
        .concat();
        for is_last in [false, true] {
            let mut file = Vec::new();
            let mut encoder = png::Encoder::new(&mut file, pixels.width(), pixels.height());
            encoder.set_color(png::ColorType::Rgba);
            let mut writer = encoder.write_header().unwrap();
            for is_exif in [!is_last, is_last] {
                match is_exif {
                    true => writer.write_chunk(png::chunk::eXIf, &exif).unwrap(),
                    false => writer.write_image_data(pixels).unwrap(),
                }
            }
            writer.finish().unwrap();
            assert_looks_like(&format!("tag {tag}, last: {is_last}"), &file, &sheet);
        }
    }
}

#[test]
fn compression_noise_does_not_swap_ink_and_ground() {
    let clean = blocks(64, [WHITE; 4], BLACK);
    let noisy = RgbaImage::from_fn(256, 64, |x, y| {
        let grey = clean[(x, y)][0].max(((x + y) % 5) as u8);
        Rgba([grey, grey, grey, 255])
    });
    assert_looks_like("noisy", &lossless_webp(&noisy), &clean);
}

#[test]
fn sixteen_bits_are_rounded_to_eight() {
    let sheet = blocks(160, COLOURS, WHITE);
    let mut deep = DynamicImage::from(sheet.clone()).into_rgb16();
    for sample in deep.iter_mut() {
        *sample = sample.saturating_sub(128);
    }
    let [found, expected] = [png(deep), png(sheet)]
        .map(|file| Drawn::new(Kind::Sudoku, &open(&file), Distortion::Off, &mut seeded()));
    assert!(found.pixels == expected.pixels);
}

#[test]
fn a_file_that_breaks_off_is_refused() {
    for (name, format) in [
        ("progressive.jpg", "JPEG"),
        ("cmyk.jpg", "JPEG"),
        ("alpha.webp", "WebP"),
    ] {
        let file = fixture(name);
        let message = refusal(&file[..file.len() * 3 / 4]);
        assert!(
            message.contains(&format!("not a readable {format}")),
            "{message}"
        );
    }
}

#[test]
fn other_formats_get_advice() {
    for (file, advice) in [
        ("<svg/>", "an SVG; export it as a PNG"),
        ("\u{feff}<?xml version='1.0'?>\n<svg/>", "an SVG; export it"),
        ("GIF89a", "GIF format; save it as a PNG"),
        ("BM", "BMP format; save it as a PNG"),
        ("", "not a PNG, JPEG or WebP"),
    ] {
        let message = refusal(file.as_bytes());
        assert!(message.contains(advice), "{message}");
    }
}

#[test]
fn a_huge_jpeg_is_refused_from_its_header() {
    let mut file = fixture("grey.jpg");
    let frame = file.windows(2).position(|marker| marker == [0xff, 0xc0]);
    let size = [2500_u16, 10_000].map(u16::to_be_bytes).concat();
    file[frame.unwrap() + 5..][..4].copy_from_slice(&size);
    assert!(refusal(&file).contains("too large at 10000×2500 px"));
}
