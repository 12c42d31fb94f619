//! Where a symbol lies in its cell, as a map from the cell's pixels back to the sheet's.

use std::ops::Range;

use rand::{Rng, RngExt};

use super::tile::Area;
use super::wave::{Wave, round};
use crate::render::sizes::SQUARE;

/// A point of a sheet's square, in pixels times [`SUBPIXEL`], counted from [`PADDING`] pixels
/// outside the square.
pub type Position = [i16; 2];
pub const SUBPIXEL: i16 = 64;
pub const PADDING: usize = 16;
const MIDDLE: f32 = (SQUARE - 1) as f32 / 2.0;

/// How far a pose may stray from upright.
pub struct PoseLimits {
    /// Radians, either way.
    pub turn: f32,
    pub shear: f32,
    /// Width over height, as a natural logarithm, either way.
    pub stretch: f32,
    /// Slope of the waves that bend the symbol.
    pub warp: Range<f32>,
    /// Scale, relative to the sheet. A symbol that would not fit is made smaller.
    pub size: Range<f32>,
    /// How much of the free room is used to move the symbol off centre, from 0 to 1.
    pub drift: f32,
}

/// A pixel's position is an offset for its column plus one for its row, so a lookup is one addition.
pub struct Pose {
    transform: Transform,
    /// Where the middle of the sheet's square lies in the cell.
    origin: [f32; 2],
    /// Pixels of the cell to a pixel of the sheet, on average.
    pub scale: f32,
    /// The symbol's bounding box.
    pub area: Area,
}

impl Pose {
    /// The sheet's square, scaled to the cell.
    pub fn straight(side: usize) -> Self {
        Self {
            transform: Transform {
                matrix: [[1.0, 0.0], [0.0, 1.0]],
                by_x: Default::default(),
                by_y: Default::default(),
            },
            origin: [(side - 1) as f32 / 2.0; 2],
            scale: side as f32 / SQUARE as f32,
            area: Area::whole(side),
        }
    }

    /// A pose that keeps `hull` at least `margin` pixels inside the cell.
    pub fn random(
        limits: &PoseLimits,
        hull: &[[f32; 2]],
        side: usize,
        margin: f32,
        rng: &mut dyn Rng,
    ) -> Self {
        let transform = Transform::random(limits, rng);
        let [across, down] = transform.extent(hull);
        let room = side as f32 - 1.0 - 2.0 * margin;
        let wanted = rng.random_range(limits.size.clone()) * side as f32 / SQUARE as f32;
        let scale = wanted.min(room / (across.end - across.start).max(down.end - down.start));
        let [(x0, x), (y0, y)] = [across, down].map(|extent| {
            let length = (extent.end - extent.start) * scale;
            let start = (room - length) * (0.5 + limits.drift * (rng.random::<f32>() - 0.5));
            let pixels = start as usize..((start + length + 2.0 * margin) as usize + 1).min(side);
            (start + margin - extent.start * scale, pixels)
        });
        Self {
            transform,
            origin: [x0, y0],
            scale,
            area: Area { x, y },
        }
    }

    /// What the cell's column `x` adds to a position.
    #[inline(always)]
    pub fn column(&self, x: f32) -> Position {
        let x = (x - self.origin[0]) * self.scale.recip();
        let [dx, dy] = self.transform.shift_by_x(x);
        let [u, v] = self.transform.invert([x + dx, dy]);
        fixed_point([u + (MIDDLE + PADDING as f32), v + (MIDDLE + PADDING as f32)])
    }

    /// What the cell's row `y` adds to a position.
    #[inline(always)]
    pub fn row(&self, y: f32) -> Position {
        let y = (y - self.origin[1]) * self.scale.recip();
        let [dx, dy] = self.transform.shift_by_y(y);
        fixed_point(self.transform.invert([dx, y + dy]))
    }
}

/// Joins the offsets of a column and a row.
#[inline(always)]
pub fn position(column: Position, row: Position) -> Position {
    [
        column[0].wrapping_add(row[0]),
        column[1].wrapping_add(row[1]),
    ]
}

#[inline(always)]
fn fixed_point(pixels: [f32; 2]) -> Position {
    pixels.map(|at| round(at * f32::from(SUBPIXEL)))
}

/// A linear map that keeps areas, and then a warp, both about the middle of the square.
struct Transform {
    matrix: [[f32; 2]; 2],
    by_x: [Wave; 2],
    by_y: [Wave; 2],
}

impl Transform {
    fn random(limits: &PoseLimits, rng: &mut dyn Rng) -> Self {
        let mut either_way = |limit: f32| rng.random_range(-limit..=limit);
        let (sin, cos) = either_way(limits.turn).sin_cos();
        let wide = (either_way(limits.stretch) / 2.0).exp();
        let tall = 1.0 / wide;
        let lean = either_way(limits.shear) * tall;
        let mut wave = |strength: f32| {
            let slope = strength * rng.random_range(limits.warp.clone());
            Wave::random(rng.random_range(95.0..170.0), slope, rng)
        };
        // A wave along its own axis squeezes strokes, so it is the weaker one.
        Self {
            matrix: [
                [cos * wide, cos * lean - sin * tall],
                [sin * wide, sin * lean + cos * tall],
            ],
            by_x: [wave(0.5), wave(1.0)],
            by_y: [wave(1.0), wave(0.5)],
        }
    }

    #[inline(always)]
    fn shift_by_x(&self, x: f32) -> [f32; 2] {
        [self.by_x[0].at(x), self.by_x[1].at(x)]
    }

    #[inline(always)]
    fn shift_by_y(&self, y: f32) -> [f32; 2] {
        [self.by_y[0].at(y), self.by_y[1].at(y)]
    }

    #[inline(always)]
    fn invert(&self, [x, y]: [f32; 2]) -> [f32; 2] {
        let [[a, b], [c, d]] = self.matrix;
        [d * x - b * y, a * y - c * x]
    }

    /// The bounding box of the transformed points. Only the inverse warp is known, so this iterates.
    fn extent(&self, points: &[[f32; 2]]) -> [Range<f32>; 2] {
        const ROUNDS: usize = 4;
        let [[a, b], [c, d]] = self.matrix;
        let mut extent = [-1.0f32..1.0, -1.0f32..1.0];
        // Eight points at a time, which vectorises.
        for points in points.chunks(8) {
            let (mut goal_x, mut goal_y) = ([0.0; 8], [0.0; 8]);
            for (i, point) in points.iter().enumerate() {
                let [x, y] = [point[0] - MIDDLE, point[1] - MIDDLE];
                (goal_x[i], goal_y[i]) = (a * x + b * y, c * x + d * y);
            }
            let (mut xs, mut ys) = (goal_x, goal_y);
            for _ in 0..ROUNDS {
                for i in 0..8 {
                    let (by_x, by_y) = (self.shift_by_x(xs[i]), self.shift_by_y(ys[i]));
                    xs[i] = goal_x[i] - by_x[0] - by_y[0];
                    ys[i] = goal_y[i] - by_x[1] - by_y[1];
                }
            }
            for (range, values) in extent.iter_mut().zip([xs, ys]) {
                for &at in &values[..points.len()] {
                    *range = range.start.min(at)..range.end.max(at);
                }
            }
        }
        extent
    }
}
