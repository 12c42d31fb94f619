use std::io::Cursor;

use rand::{RngExt, rngs::StdRng};

use super::{Drawn, built_in, seeded};
use crate::puzzle::Kind;
use crate::render::Distortion;
use crate::render::png::{Canvas, huffman};

/// The rows of a PNG, with both of its checksums checked.
fn decode(png: &[u8]) -> Vec<u8> {
    let mut options = png::DecodeOptions::default();
    options.set_ignore_adler32(false);
    let decoder = png::Decoder::new_with_options(Cursor::new(png), options);
    let mut reader = decoder.read_info().unwrap();
    let mut rows = vec![0; reader.output_buffer_size().unwrap()];
    reader.next_frame(&mut rows).unwrap();
    reader.finish().unwrap();
    rows
}

fn chunk_names(png: &[u8]) -> Vec<&str> {
    let (mut names, mut rest) = (Vec::new(), &png[8..]);
    while let Some(length) = rest.first_chunk() {
        names.push(str::from_utf8(&rest[4..8]).unwrap());
        rest = &rest[12 + u32::from_be_bytes(*length) as usize..];
    }
    names
}

/// Rows in which each byte differs from the one above with the given chance.
fn round_trip(width: usize, height: usize, chance: f64, rng: &mut StdRng) {
    let mut canvas = Canvas::new(width, height, 8);
    let (mut row, mut rows) = (vec![0; width], Vec::<u8>::new());
    for y in 0..height {
        for byte in &mut row {
            if rng.random_bool(chance) {
                *byte = rng.random();
            }
        }
        canvas.row_mut(y).copy_from_slice(&row);
        rows.extend(&row);
    }
    // A codebook of an empty canvas has long codes for nearly all of these bytes.
    for fitted_to in [&canvas, &Canvas::new(width, 200, 8)] {
        let png = canvas.to_png(&[[0; 3]; 256], &[], &fitted_to.fit_codebook());
        assert!(decode(&png) == rows, "{width}×{height} at {chance}");
    }
}

#[test]
fn an_independent_decoder_reads_back_any_rows() {
    let rng = &mut seeded();
    for _ in 0..150 {
        let (width, height) = (rng.random_range(1..300), rng.random_range(1..12));
        for chance in [0.0, 0.002, 0.05, 0.4, 1.0] {
            round_trip(width, height, chance, rng);
        }
    }
    round_trip(960, 160, 1.0, rng);
    round_trip(960, 160, 0.0, rng);
}

#[test]
fn a_match_of_every_length_is_read_back() {
    for gap in 0..=530 {
        let mut canvas = Canvas::new(600, 2, 8);
        (canvas.row_mut(1)[5], canvas.row_mut(1)[6 + gap]) = (1, 2);
        let rows = decode(&canvas.to_png(&[[0; 3]; 3], &[], &canvas.fit_codebook()));
        assert!(rows[600..] == *canvas.row_mut(1), "gap of {gap}");
    }
}

#[test]
fn codes_are_complete_and_short_enough_however_skewed_the_counts() {
    let doubling: [u32; 286] = std::array::from_fn(|symbol| (1 << 24) >> symbol.min(30));
    for counts in [doubling, [0; 286], [7; 286]] {
        let codes = huffman::codes(&counts);
        assert!(codes.iter().all(|code| (1..=15).contains(&code.length)));
        let space: u32 = codes.iter().map(|code| 1 << (15 - code.length)).sum();
        assert_eq!(space, 1 << 15);
    }
}

#[test]
fn a_picture_holds_pixels_and_nothing_else() {
    let (pack, rng) = (built_in("digits"), &mut seeded());
    for &kind in Kind::ALL {
        for level in Distortion::ALL {
            let [one, other] = [(); 2].map(|()| Drawn::new(kind, &pack, level, rng).picture.png);
            assert_eq!(chunk_names(&one), ["IHDR", "PLTE", "IDAT", "IEND"]);
            assert!(!decode(&one).is_empty());
            let head = one.windows(4).position(|name| name == b"IDAT").unwrap() - 4;
            assert_eq!(one[..head], other[..head], "the head tells puzzles apart");
        }
    }
}

#[test]
fn the_default_picture_is_under_14_kb() {
    let (pack, rng) = (built_in("digits"), &mut seeded());
    for _ in 0..10 {
        let png = Drawn::new(Kind::Sudoku, &pack, Distortion::Normal, rng)
            .picture
            .png;
        assert!(png.len() < 14_000, "{} bytes", png.len());
    }
}
