//! Measures what the levels promise. Pixels are those of the picture that is sent.

use image::{GrayImage, Luma};

use super::{built_in, seeded};
use crate::render::look::strong::SYMBOL_COLOUR;
use crate::render::look::tones::{MIDDLE, TONES};
use crate::render::look::{normal, strong};
use crate::render::raster::{Area, Glyph, Pen, Pose, Tile};
use crate::render::symbols::pack::Painter;
use crate::render::{Distortion, Pack};

/// As WCAG defines it.
fn contrast(a: [u8; 3], b: [u8; 3]) -> f64 {
    let luminance = |colour: [u8; 3]| {
        let [r, g, b] = colour.map(|c| ((f64::from(c) / 255.0 + 0.055) / 1.055).powf(2.4));
        0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05
    };
    luminance(a).max(luminance(b)) / luminance(a).min(luminance(b))
}

/// Random symbols of every built-in pack, level and cell size, as their half-covered pixels.
fn symbols(mut judge: impl FnMut(&GrayImage, &str)) {
    let rng = &mut seeded();
    for name in Pack::BUILT_IN {
        let pack = built_in(name);
        let Painter::Ink(painter) = &pack.painter else {
            panic!("{name} is in colour");
        };
        for level in [Distortion::Normal, Distortion::Strong] {
            for side in [160, 106] {
                for number in pack.choose(6, rng).repeat(2) {
                    let tile = painter.symbol(number, side, level, rng);
                    let is_ink = |x, y| tile.tone(x as usize, y as usize) >= MIDDLE;
                    let image = GrayImage::from_fn(side as u32, side as u32, |x, y| {
                        Luma([is_ink(x, y).into()])
                    });
                    judge(&image, &format!("{name} {number}, {level}, {side} px"));
                }
            }
        }
    }
}

/// Counts the ink pixels in strokes under 4 px wide, ignoring tips.
fn thin_pixels(symbol: &GrayImage) -> usize {
    let (side, ink) = (symbol.width() as usize, symbol.as_raw());
    let upper = [1, 2, side, side + 1, side + 2, side + 3];
    let disc = [upper, upper.map(|offset| 3 * side + 3 - offset)].concat();
    let mut covered = vec![0; ink.len()];
    for at in 0..ink.len() - 3 * side - 3 {
        if ink[at + 1] != 0 && disc.iter().all(|offset| ink[at + offset] != 0) {
            disc.iter().for_each(|offset| covered[at + offset] = 1);
        }
    }
    let is_near = |at: usize| {
        let around = |middle: usize| middle.saturating_sub(3)..side.min(middle + 4);
        around(at / side).any(|y| covered[y * side..][around(at % side)].contains(&1))
    };
    (0..ink.len())
        .filter(|&at| ink[at] > covered[at] && !is_near(at))
        .count()
}

#[test]
fn strokes_are_four_pixels_wide_and_stay_inside_the_cell() {
    let bar =
        |width: u32| GrayImage::from_fn(40, 40, |x, _| Luma([(8..8 + width).contains(&x).into()]));
    assert_eq!([3, 4].map(|width| thin_pixels(&bar(width))), [120, 0]);

    symbols(|symbol, name| {
        assert_eq!(thin_pixels(symbol), 0, "{name}");
        let last = symbol.width() - 1;
        let on_rim = |at| [(at, 1), (1, at), (at, last - 1), (last - 1, at)];
        assert!(
            (0..=last).flat_map(on_rim).all(|at| symbol[at][0] == 0),
            "{name}"
        );
    });
}

/// Without a foot, a 1 that is turned clockwise reads as a 7. A slant adds to the turn.
#[test]
fn every_1_is_upright_and_has_a_foot_on_both_sides() {
    let sheet = image::open("assets/digits.png").unwrap().into_luma8();
    for face in 0..sheet.height() / 160 {
        // The first and last column of ink, for each row that has any.
        let rows: Vec<(u32, u32)> = (160 * face..160 * (face + 1))
            .filter_map(|y| {
                let mut ink = (0..160).filter(|&x| sheet[(x, y)][0] >= 128);
                Some((ink.next()?, ink.next_back()?))
            })
            .collect();
        let at = |percent: usize| rows[rows.len() * percent / 100];
        let (stem, lower_stem, foot) = (at(45), at(75), at(97));
        assert!(stem.0.abs_diff(lower_stem.0) <= 1, "face {face} slants");
        assert!(
            foot.0 + 12 <= lower_stem.0 && foot.1 >= lower_stem.1 + 12,
            "face {face} has no foot"
        );
    }
}

#[test]
fn a_pose_knows_all_of_its_symbol() {
    let is_ink = |x: u32, y: u32| {
        (x.abs_diff(80) < 75 && y.abs_diff(30) < 8) || (x.abs_diff(80) < 8 && y > 30)
    };
    let glyph = Glyph::new(&GrayImage::from_fn(160, 160, |x, y| {
        Luma([255 * u8::from(is_ink(x, y))])
    }));
    let rng = &mut seeded();
    for limits in [normal::POSE_LIMITS, strong::POSE_LIMITS] {
        for _ in 0..100 {
            let mut pose = Pose::random(&limits, &glyph.hull, 160, 5.0, rng);
            let area = std::mem::replace(&mut pose.area, Area::whole(160));
            let mut tile = Tile::new(160);
            glyph.paint(&mut tile, &pose, Pen::solid(pose.scale));
            let mut sides = (0..160).flat_map(|at| {
                [
                    (area.x.start, at),
                    (area.x.end - 1, at),
                    (at, area.y.start),
                    (at, area.y.end - 1),
                ]
            });
            assert!(sides.all(|(x, y)| tile.tone(x, y) == 0));
        }
    }
}

#[test]
fn symbols_have_three_to_one_contrast_with_all_that_they_lie_on() {
    let [paper, tint, _, ink] = TONES;
    for (symbol, ground) in [
        (ink, paper),
        (ink, tint),
        (SYMBOL_COLOUR, paper),
        (SYMBOL_COLOUR, ink),
    ] {
        assert!(contrast(symbol, ground) >= 3.0, "{symbol:?} on {ground:?}");
    }
}
