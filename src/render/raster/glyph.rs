//! A one-ink drawing as a signed distance field, which can be turned, bent, thickened or outlined and
//! still has a smooth edge.

use image::GrayImage;

use super::distances::{Distances, SIDE, STEPS_PER_PIXEL};
use super::hull::convex_hull;
use super::paint::paint;
use super::pen::Pen;
use super::pose::{PADDING, Pose};
use super::tile::Tile;
use crate::render::sizes::SQUARE;

/// Distances are known up to this many pixels from an edge.
const MAX_DISTANCE: usize = 12;
/// A pen may spread this far and still stay within a pose's margin.
const MAX_SPREAD: f32 = 4.0;

pub struct Glyph {
    field: Box<Distances>,
    /// The convex hull of the ink.
    pub hull: Vec<[f32; 2]>,
    /// Mean width of the strokes.
    pub stroke: f32,
}

impl Glyph {
    /// `coverage` is a square of a sheet, 255 where it is all ink.
    pub fn new(coverage: &GrayImage) -> Self {
        let padded = pad(coverage);
        let edges = edges(&padded);
        let mut squared = vec![(MAX_DISTANCE * MAX_DISTANCE) as f32; SIDE * SIDE];
        for edge in &edges {
            edge.update_distances(&mut squared);
        }
        let mut field = Box::new([0; SIDE * SIDE]);
        for ((step, squared), &ink) in field.iter_mut().zip(squared).zip(padded.iter()) {
            let distance = if ink >= 128 { 1.0 } else { -1.0 } * squared.sqrt();
            *step = (128.5 + distance * STEPS_PER_PIXEL) as u8;
        }
        let area = coverage.iter().filter(|&&ink| ink >= 128).count() as f32;
        let perimeter: f32 = edges.iter().map(Edge::length).sum();
        Self {
            field,
            hull: convex_hull(coverage),
            stroke: 2.0 * area / perimeter.max(1.0),
        }
    }

    /// A solid pen that brings the strokes to a mean width of at least `thinnest`.
    pub fn pen(&self, scale: f32, thinnest: f32) -> Pen {
        let most = MAX_SPREAD.min((MAX_DISTANCE - 2) as f32 * scale);
        Pen {
            spread: ((thinnest - self.stroke * scale) / 2.0).clamp(0.0, most),
            ..Pen::solid(scale)
        }
    }

    pub fn paint(&self, tile: &mut Tile, pose: &Pose, pen: Pen) {
        paint(tile, pose, pen, &*self.field);
    }
}

fn pad(square: &GrayImage) -> GrayImage {
    let mut padded = GrayImage::new(SIDE as u32, SIDE as u32);
    for (to, from) in padded
        .chunks_mut(SIDE)
        .skip(PADDING)
        .zip(square.chunks(SQUARE))
    {
        to[PADDING..][..SQUARE].copy_from_slice(from);
    }
    padded
}

/// A straight piece of the line on which coverage is one half.
struct Edge([f32; 2], [f32; 2]);

/// Marching squares. Anti-aliasing places each edge within its pixel, which a distance transform
/// of the thresholded image would lose, leaving outlines ragged.
fn edges(padded: &[u8]) -> Vec<Edge> {
    let mut edges = Vec::new();
    for at in 0..SIDE * (SIDE - 1) - 1 {
        let around = [at, at + 1, at + SIDE + 1, at + SIDE, at];
        let (a, b) = (padded[at] ^ padded[at + 1], padded[at] ^ padded[at + SIDE]);
        if (a | b | (padded[at] ^ padded[at + SIDE + 1])) < 128 {
            continue;
        }
        let crossings: Vec<[f32; 2]> = around
            .windows(2)
            .filter(|side| (padded[side[0]] ^ padded[side[1]]) >= 128)
            .map(|side| {
                let (from, to) = (f32::from(padded[side[0]]), f32::from(padded[side[1]]));
                let share = (127.5 - from) / (to - from);
                let mix = |a: usize, b: usize| a as f32 + (b as f32 - a as f32) * share;
                [
                    mix(side[0] % SIDE, side[1] % SIDE),
                    mix(side[0] / SIDE, side[1] / SIDE),
                ]
            })
            .collect();
        edges.extend(crossings.chunks_exact(2).map(|ends| Edge(ends[0], ends[1])));
    }
    edges
}

impl Edge {
    fn length(&self) -> f32 {
        (self.1[0] - self.0[0]).hypot(self.1[1] - self.0[1])
    }

    /// Gives each nearby pixel its squared distance from this edge, unless another edge is nearer.
    fn update_distances(&self, squared: &mut [f32]) {
        let Self([x0, y0], [x1, y1]) = *self;
        let [dx, dy] = [x1 - x0, y1 - y0];
        let inverse_square = 1.0 / (dx * dx + dy * dy).max(1e-6);
        let left = x0 as usize - MAX_DISTANCE;
        for y in y0 as usize - MAX_DISTANCE..=y0 as usize + MAX_DISTANCE + 1 {
            let py = y as f32 - y0;
            let mut px = left as f32 - x0;
            for nearest in &mut squared[y * SIDE + left..][..2 * MAX_DISTANCE + 2] {
                let along = ((px * dx + py * dy) * inverse_square).clamp(0.0, 1.0);
                let [ex, ey] = [px - along * dx, py - along * dy];
                *nearest = nearest.min(ex * ex + ey * ey);
                px += 1.0;
            }
        }
    }
}
