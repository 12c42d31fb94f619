use std::collections::HashSet;

use image::{Rgb, RgbImage, imageops};

use super::{Drawn, built_in, seeded};
use crate::puzzle::Kind;
use crate::render::look::tones::TONES;
use crate::render::{Distortion, Pack};

const PAPER: Rgb<u8> = Rgb(TONES[0]);
const TINT: Rgb<u8> = Rgb(TONES[1]);

fn differing_pixels(a: &RgbImage, b: &RgbImage, by: u8) -> usize {
    let pairs = a.pixels().zip(b.pixels());
    pairs.filter(|(a, b)| a[1].abs_diff(b[1]) > by).count()
}

#[test]
fn cells_lie_where_the_contract_says() {
    let (pack, rng) = (built_in("digits"), &mut seeded());
    for (kind, size, pitch) in [(Kind::Sudoku, 4, 162), (Kind::Sudoku6, 6, 108)] {
        let layout = Drawn::new(kind, &pack, Distortion::Off, rng).layout;
        let cells = layout
            .clues
            .iter()
            .map(|(cell, _)| cell)
            .chain(&layout.blanks);
        let found: HashSet<_> = cells.map(|cell| (cell.x, cell.y, cell.side)).collect();
        let place = |n: usize| (10 + pitch * (n % size), 10 + pitch * (n / size), pitch - 2);
        assert_eq!(found, (0..size * size).map(place).collect());
    }
    let tiles = Drawn::new(Kind::Match, &pack, Distortion::Off, rng);
    let corners: Vec<_> = tiles
        .layout
        .clues
        .iter()
        .map(|(cell, _)| (cell.x, cell.y))
        .collect();
    assert_eq!(
        [corners[0], corners[1], corners[12]],
        [(253, 10), (10, 172), (496, 496)]
    );
    assert!(tiles.picture.strip.is_none());
}

#[test]
fn clues_carry_ink_and_blanks_and_gaps_carry_none() {
    let rng = &mut seeded();
    for (&kind, name) in Kind::ALL
        .iter()
        .zip(["shapes", "letters", "icons"].into_iter().cycle())
    {
        for level in Distortion::ALL {
            let drawn = Drawn::new(kind, &built_in(name), level, rng);
            assert_eq!(drawn.pixels.dimensions(), (666, 666));
            for clue in drawn.clues() {
                assert!(clue.pixels().filter(|pixel| pixel[1] < 128).count() > 400);
            }
            let mut expected = RgbImage::from_pixel(666, 666, PAPER);
            for cell in &drawn.layout.blanks {
                let blank = RgbImage::from_pixel(cell.side as u32, cell.side as u32, TINT);
                imageops::replace(&mut expected, &blank, cell.x as i64, cell.y as i64);
            }
            for &(cell, _) in &drawn.layout.clues {
                imageops::replace(
                    &mut expected,
                    &drawn.cell(cell),
                    cell.x as i64,
                    cell.y as i64,
                );
            }
            assert!(drawn.pixels == expected, "{kind}, {name}, {level}");
        }
    }
}

#[test]
fn at_off_a_clue_is_its_square_of_the_strip() {
    let rng = &mut seeded();
    for name in Pack::BUILT_IN {
        let drawn = Drawn::new(Kind::Sudoku, &built_in(name), Distortion::Off, rng);
        assert_eq!(drawn.strip().dimensions(), (640, 160));
        assert_eq!(
            drawn.strip()[(0, 0)][3],
            0,
            "the strip's ground is transparent"
        );
        let candidates = [1, 2, 3, 4].map(|value| drawn.candidate(value));
        for &(cell, value) in &drawn.layout.clues {
            for (candidate, shown) in candidates.iter().zip(1..) {
                let differing = differing_pixels(&drawn.cell(cell), candidate, 2);
                assert_eq!(differing == 0, shown == value, "{name}");
            }
        }
    }
}

#[test]
fn at_off_a_small_clue_is_its_square_scaled_down() {
    let drawn = Drawn::new(
        Kind::Sudoku6,
        &built_in("digits"),
        Distortion::Off,
        &mut seeded(),
    );
    assert_eq!(drawn.strip().dimensions(), (960, 160));
    let small = |value| imageops::resize(&drawn.candidate(value), 106, 106, imageops::Triangle);
    let candidates = [1, 2, 3, 4, 5, 6].map(small);
    for &(cell, value) in &drawn.layout.clues {
        for (candidate, shown) in candidates.iter().zip(1..) {
            // The tip of a sharp notch may fall on either side of one pixel.
            let differing = differing_pixels(&drawn.cell(cell), candidate, 128);
            assert_eq!(differing <= 1, shown == value, "{differing} pixels");
        }
    }
}

#[test]
fn no_clue_is_served_twice() {
    let (pack, rng) = (built_in("digits"), &mut seeded());
    let mut seen = HashSet::new();
    for (level, pictures) in [(Distortion::Normal, 30), (Distortion::Strong, 4)] {
        for _ in 0..pictures {
            for clue in Drawn::new(Kind::Sudoku, &pack, level, rng).clues() {
                assert!(seen.insert(clue.into_raw()));
            }
        }
    }
}

#[test]
fn the_same_generator_gives_the_same_picture() {
    let pack = built_in("icons");
    let draw = || Drawn::new(Kind::Sudoku, &pack, Distortion::Normal, &mut seeded()).picture;
    let (one, other) = (draw(), draw());
    assert!(one.png == other.png && one.strip == other.strip);
}

#[test]
fn icons_come_from_different_families_and_all_get_their_turn() {
    let (pack, rng) = (built_in("icons"), &mut seeded());
    let mut seen = HashSet::new();
    for _ in 0..200 {
        let chosen = pack.choose(6, rng);
        assert_eq!(
            chosen
                .iter()
                .map(|icon| icon / 4)
                .collect::<HashSet<_>>()
                .len(),
            6
        );
        seen.extend(chosen);
    }
    assert_eq!(seen.len(), 48);
}

#[test]
fn only_a_picture_in_one_ink_may_be_recoloured() {
    let (pack, rng) = (built_in("digits"), &mut seeded());
    let monochrome = |level| {
        Drawn::new(Kind::Sudoku, &pack, level, rng)
            .picture
            .monochrome
    };
    assert_eq!(Distortion::ALL.map(monochrome), [true, true, false]);
}
