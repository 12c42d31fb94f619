//! Where a symbol lies in its cell, as a map from the cell's pixels back to the sheet's.

use std::{array, ops::Range};

use rand::{Rng, RngExt};

use super::{SQUARE, tile::Area, wave::Wave};

/// A point of a sheet's square, in pixels times [`SUBPIXEL`].
pub type Position = [i32; 2];
pub const SUBPIXEL: i32 = 256;
const MIDDLE: f32 = (SQUARE - 1) as f32 / 2.0;

/// How far a pose may stray from upright.
pub struct Sway {
    /// Radians, either way.
    pub turn: f32,
    pub shear: f32,
    /// Width over height, as a natural logarithm, either way.
    pub stretch: f32,
    /// Slope of the waves that bend the symbol.
    pub warp: Range<f32>,
    /// Size, as a share of the sheet's. A symbol that would not fit is made smaller.
    pub size: Range<f32>,
}

/// Every part of the map depends on the column alone or on the row alone, so looking a pixel up
/// takes one addition.
pub struct Pose {
    columns: [Position; SQUARE + 1],
    rows: [Position; SQUARE + 1],
    /// Pixels of the cell to a pixel of the sheet, on average.
    pub scale: f32,
    /// Holds all of the symbol.
    pub area: Area,
}

impl Pose {
    /// The sheet's square, scaled to the cell.
    pub fn straight(side: usize) -> Self {
        let scale = side as f32 / SQUARE as f32;
        let source = |at: usize| fixed((at as f32 + 0.5) / scale - 0.5);
        Self {
            columns: array::from_fn(|x| [source(x), 0]),
            rows: array::from_fn(|y| [0, source(y)]),
            scale,
            area: Area::whole(side),
        }
    }

    /// A pose that keeps `hull` at least `margin` pixels inside the cell.
    pub fn random(
        sway: &Sway,
        hull: &[[f32; 2]],
        side: usize,
        margin: f32,
        rng: &mut (impl Rng + ?Sized),
    ) -> Self {
        let bend = Bend::random(sway, rng);
        let [across, down] = bend.extent(hull);
        let room = side as f32 - 1.0 - 2.0 * margin;
        let wanted = rng.random_range(sway.size.clone()) * side as f32 / SQUARE as f32;
        let scale = wanted.min(room / (across.end - across.start).max(down.end - down.start));
        let [(x0, x), (y0, y)] = [across, down].map(|extent| {
            let length = (extent.end - extent.start) * scale;
            let start = (room - length) * rng.random::<f32>();
            let pixels = start as usize..((start + length + 2.0 * margin) as usize + 1).min(side);
            (start + margin - extent.start * scale, pixels)
        });
        let shrink = 1.0 / scale;
        Self {
            columns: array::from_fn(|x| {
                let x = (x as f32 - x0) * shrink;
                let [dx, dy] = bend.shift_by_x(x);
                bend.undo([x + dx, dy]).map(|at| fixed(at + MIDDLE))
            }),
            rows: array::from_fn(|y| {
                let y = (y as f32 - y0) * shrink;
                let [dx, dy] = bend.shift_by_y(y);
                bend.undo([dx, y + dy]).map(fixed)
            }),
            scale,
            area: Area { x, y },
        }
    }

    #[inline(always)]
    pub fn source(&self, x: usize, y: usize) -> Position {
        let (column, row) = (self.columns[x], self.rows[y]);
        [column[0] + row[0], column[1] + row[1]]
    }
}

fn fixed(pixels: f32) -> i32 {
    (pixels * SUBPIXEL as f32) as i32
}

/// A linear map that keeps areas, and then a warp, both about the middle of the square.
struct Bend {
    matrix: [[f32; 2]; 2],
    by_x: [Wave; 2],
    by_y: [Wave; 2],
}

impl Bend {
    fn random(sway: &Sway, rng: &mut (impl Rng + ?Sized)) -> Self {
        let mut either_way = |limit: f32| rng.random_range(-limit..=limit);
        let (sin, cos) = either_way(sway.turn).sin_cos();
        let wide = (either_way(sway.stretch) / 2.0).exp();
        let tall = 1.0 / wide;
        let lean = either_way(sway.shear) * tall;
        let mut wave = |strength: f32| {
            let slope = strength * rng.random_range(sway.warp.clone());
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
    fn undo(&self, [x, y]: [f32; 2]) -> [f32; 2] {
        let [[a, b], [c, d]] = self.matrix;
        [d * x - b * y, a * y - c * x]
    }

    /// The bounding box of the bent points. The warp is given backwards, so it is solved for.
    fn extent(&self, points: &[[f32; 2]]) -> [Range<f32>; 2] {
        const ROUNDS: usize = 4;
        let [[a, b], [c, d]] = self.matrix;
        let mut extent = [-1.0f32..1.0, -1.0f32..1.0];
        for point in points {
            let [x, y] = [point[0] - MIDDLE, point[1] - MIDDLE];
            let goal = [a * x + b * y, c * x + d * y];
            let mut at = goal;
            for _ in 0..ROUNDS {
                let (by_x, by_y) = (self.shift_by_x(at[0]), self.shift_by_y(at[1]));
                at = [goal[0] - by_x[0] - by_y[0], goal[1] - by_x[1] - by_y[1]];
            }
            for (range, at) in extent.iter_mut().zip(at) {
                *range = range.start.min(at)..range.end.max(at);
            }
        }
        extent
    }
}
