//! One cell at two bits a pixel, painted from distance fields.
//!
//! Fields are sampled at the corners of 4×4 blocks. A block far from every edge is filled or
//! skipped, one on a smooth edge is interpolated, and only sharp corners are sampled pixel by pixel.

use std::{array, ops::Range};

use super::{
    SQUARE,
    canvas::{Canvas, INK},
};

/// Side of a block, and the pixels in a byte.
const BLOCK: usize = 4;
const BLOCKS: usize = SQUARE / BLOCK;
/// A block whose corners all lie this far on one side of the edge is taken to be plain.
const PLAIN: f32 = 1.4;
/// How far interpolation may be off in the middle of a block, in pixels.
const TOLERANCE: f32 = 0.22;
/// The depths at which a pixel turns one tone darker.
const TONE_STEPS: [f32; 3] = [-0.4, -0.22, 0.3];

/// Pixels of a cell.
#[derive(Clone)]
pub struct Area {
    pub x: Range<usize>,
    pub y: Range<usize>,
}

impl Area {
    pub fn whole(side: usize) -> Self {
        Self {
            x: 0..side,
            y: 0..side,
        }
    }
}

pub struct Tile {
    side: usize,
    rows: [[u8; BLOCKS]; SQUARE],
}

impl Tile {
    pub fn new(side: usize) -> Self {
        Self::filled(side, 0)
    }

    pub fn filled(side: usize, tone: u8) -> Self {
        Self {
            side,
            rows: [[tone * 0b0101_0101; BLOCKS]; SQUARE],
        }
    }

    pub fn tone(&self, x: usize, y: usize) -> u8 {
        self.rows[y][x / BLOCK] >> (6 - 2 * (x % BLOCK)) & 0b11
    }

    /// Adds a figure. `fields` gives smooth quantities at a pixel, and `figure` makes of them the
    /// pixel's depth in the ink: its distance to the edge, negative outside.
    #[inline(always)]
    pub fn paint<const N: usize>(
        &mut self,
        area: &Area,
        fields: impl Fn(usize, usize) -> [f32; N],
        figure: impl Fn([f32; N]) -> f32,
    ) {
        let blocks = |pixels: &Range<usize>| {
            pixels.start / BLOCK..pixels.end.min(self.side).div_ceil(BLOCK).min(BLOCKS)
        };
        let (across, down) = (blocks(&area.x), blocks(&area.y));
        let sample = |line: &mut Line<N>, row: usize| {
            (line.inside, line.outside) = (0, 0);
            for column in across.start..across.end + 1 {
                line.values[column] = fields(column * BLOCK, row * BLOCK);
                let depth = figure(line.values[column]);
                line.inside |= u64::from(depth > PLAIN) << column;
                line.outside |= u64::from(depth < -PLAIN) << column;
            }
        };
        let (mut top, mut bottom) = (&mut Line::new(), &mut Line::new());
        sample(bottom, down.start);
        for row in down {
            std::mem::swap(&mut top, &mut bottom);
            sample(bottom, row + 1);
            let all_corners = |corners: u64| corners & corners >> 1;
            let inside = all_corners(top.inside & bottom.inside);
            let outside = all_corners(top.outside & bottom.outside);
            let wanted = (1 << across.end) - (1 << across.start);
            for column in bits(inside) {
                self.add(column, row, [INK * 0b0101_0101; BLOCK]);
            }
            for column in bits(wanted & !inside & !outside) {
                let corners = [
                    top.values[column],
                    top.values[column + 1],
                    bottom.values[column],
                    bottom.values[column + 1],
                ];
                let block = block(corners, |x, y| fields(column * BLOCK + x, row * BLOCK + y));
                let depths = array::from_fn(|i| figure(array::from_fn(|field| block[field][i])));
                self.add(column, row, pack(depths));
            }
        }
    }

    #[inline(always)]
    fn add(&mut self, column: usize, row: usize, bytes: [u8; BLOCK]) {
        for (line, byte) in self.rows[row * BLOCK..][..BLOCK].iter_mut().zip(bytes) {
            line[column] |= byte;
        }
    }

    /// Adds the tile to a two-bit canvas, with its top left corner at any pixel.
    pub fn stamp(&self, canvas: &mut Canvas, x: usize, y: usize) {
        let (whole, rest) = (self.side / BLOCK, self.side % BLOCK);
        let shift = 2 * (x % BLOCK);
        for (line, y) in self.rows[..self.side].iter().zip(y..) {
            let mut clipped = [0; BLOCKS + 2];
            clipped[1..=BLOCKS].copy_from_slice(line);
            clipped[1 + whole] &= !(0xff >> (2 * rest));
            clipped[2 + whole..].fill(0);
            let shifted: [u8; BLOCKS + 1] = array::from_fn(|i| {
                (u16::from_be_bytes([clipped[i], clipped[i + 1]]) >> shift) as u8
            });
            for (to, from) in canvas.row_mut(y)[x / BLOCK..].iter_mut().zip(shifted) {
                *to |= from;
            }
        }
    }
}

/// The fields along one line of block corners, with a bit for each corner far from the edge.
struct Line<const N: usize> {
    values: [[f32; N]; BLOCKS + 1],
    inside: u64,
    outside: u64,
}

impl<const N: usize> Line<N> {
    fn new() -> Self {
        Self {
            values: [[0.0; N]; BLOCKS + 1],
            inside: 0,
            outside: 0,
        }
    }
}

fn bits(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (set != 0).then_some(set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(lowest)
    })
}

/// Each field at a block's pixels, column by column.
#[inline(always)]
fn block<const N: usize>(
    [a, b, c, d]: [[f32; N]; 4],
    exact: impl Fn(usize, usize) -> [f32; N],
) -> [[f32; BLOCK * BLOCK]; N] {
    const SHARES: [f32; BLOCK] = [0.0, 0.25, 0.5, 0.75];
    let middle = exact(2, 2);
    let is_smooth =
        (0..N).all(|n| ((a[n] + b[n] + c[n] + d[n]) / 4.0 - middle[n]).abs() < TOLERANCE);
    let mut block = [[0.0; BLOCK * BLOCK]; N];
    if is_smooth {
        for n in 0..N {
            for (x, across) in SHARES.into_iter().enumerate() {
                for (y, down) in SHARES.into_iter().enumerate() {
                    let left = a[n] + (c[n] - a[n]) * down;
                    let right = b[n] + (d[n] - b[n]) * down;
                    block[n][x * BLOCK + y] = left + (right - left) * across;
                }
            }
        }
    } else {
        for i in 0..BLOCK * BLOCK {
            for (field, value) in block.iter_mut().zip(exact(i / BLOCK, i % BLOCK)) {
                field[i] = value;
            }
        }
    }
    block
}

/// A block's depths as the bytes of its four rows.
#[inline(always)]
fn pack(depths: [f32; BLOCK * BLOCK]) -> [u8; BLOCK] {
    let mut rows = [0u32; BLOCK];
    for column in depths.as_chunks::<BLOCK>().0 {
        for (row, &depth) in rows.iter_mut().zip(column) {
            let [light, middle, dark] = TONE_STEPS.map(|step| u32::from(depth > step));
            *row = (*row << 2) + light + middle + dark;
        }
    }
    rows.map(|row| row as u8)
}
