//! The shortcuts of painting, checked against a plain computation of every pixel.

use image::{GrayImage, Luma};
use rand::rngs::StdRng;
use rand::{RngExt, SeedableRng};
use wide::bytemuck::cast;

use super::distances::{Distances, SIDE};
use super::field::{Field, LANES};
use super::{Glyph, PADDING, Pen, Pose, PoseLimits, Position, SUBPIXEL, Tile, position};

#[test]
fn a_sample_is_bilinear_and_an_estimate_is_the_nearest_pixel() {
    let rng = &mut StdRng::seed_from_u64(1);
    let mut distances: Distances = [0; _];
    rng.fill(&mut distances[..]);
    let depth =
        |x: f32, y: f32| 8.0 * (f32::from(distances[y as usize * SIDE + x as usize]) - 128.0);
    let mix = |a: f32, b: f32, at: f32| a + (b - a) * at.fract();
    for _ in 0..200 {
        let inside = 0..(SIDE as i16 - 2) * SUBPIXEL;
        let points = [[(); 2]; LANES].map(|point| point.map(|()| rng.random_range(inside.clone())));
        let samples = distances.sample(cast(points)).to_array();
        let estimates = distances.estimate(cast(points)).to_array();
        for (lane, point) in points.into_iter().enumerate() {
            let [x, y] = point.map(|at| f32::from(at) / f32::from(SUBPIXEL));
            let along = |y: f32| mix(depth(x, y), depth(x + 1.0, y), x);
            let exact = mix(along(y), along(y + 1.0), y);
            assert!(
                (f32::from(samples[lane]) - exact).abs() < 1.2,
                "at {x}, {y}"
            );
            assert_eq!(f32::from(estimates[lane]), depth(x.round(), y.round()));
        }
    }
}

#[test]
fn a_painted_ring_has_the_tones_that_geometry_gives_it_in_any_pose() {
    let ring = |x: f32, y: f32| 12.0 - ((x - 80.0).hypot(y - 80.0) - 50.0).abs();
    let glyph = Glyph::new(&GrayImage::from_fn(160, 160, |x, y| {
        Luma([(255.0 * (ring(x as f32, y as f32) + 0.5)) as u8])
    }));
    // These are the limits of `strong`, with any turn, and with sizes that reach beyond the field.
    let limits = PoseLimits {
        turn: 3.0,
        shear: 0.2,
        stretch: 0.3,
        warp: 0.15..0.3,
        size: 0.5..1.25,
        drift: 1.0,
    };
    let rng = &mut StdRng::seed_from_u64(1);
    for side in [160, 106].repeat(10) {
        let pose = Pose::random(&limits, &glyph.hull, side, 6.0, rng);
        let mut tile = Tile::new(side);
        glyph.paint(&mut tile, &pose, Pen::solid(pose.scale));
        for (x, y) in (0..side * side).map(|at| (at % side, at / side)) {
            let source: Position = position(pose.column(x as f32), pose.row(y as f32));
            let [u, v] = source.map(|at| f32::from(at) / f32::from(SUBPIXEL) - PADDING as f32);
            let allowed = match ring(u, v) * pose.scale {
                ..-0.65 => 0..=0,
                0.55.. => 3..=3,
                _ => 0..=3,
            };
            assert!(allowed.contains(&tile.tone(x, y)), "at {x}, {y}");
        }
    }
}
