//! Paints a distance field into a tile, in blocks of 4×4 pixels.
//!
//! A block whose centre is far from every edge is filled or skipped whole. In each of the others,
//! the field is sampled in the middle of each quarter, and the pixels are interpolated from those.

use std::array::from_fn;
use std::ops::Range;

use wide::bytemuck::cast;

use super::field::{Depths, Field, LANES, Positions};
use super::pen::{Pen, Thresholds};
use super::pose::{Pose, Position};
use super::tile::{BLOCK, Tile};
use crate::render::bits::set_bits;
use crate::render::sizes::SQUARE;

const BLOCKS: usize = SQUARE / BLOCK;

/// The blocks along one side of the painted area, with a pose's offsets for them.
struct Axis {
    blocks: Range<usize>,
    /// For each of those blocks, the offset at its pixel 0.5. The next two fields have 1.5 and 2.5.
    first_half: [Position; BLOCKS],
    centre: [Position; BLOCKS],
    second_half: [Position; BLOCKS],
}

impl Axis {
    #[inline(always)]
    fn new(pixels: &Range<usize>, offset: impl Fn(f32) -> Position) -> Self {
        let blocks = pixels.start / BLOCK..pixels.end.div_ceil(BLOCK);
        let at = |pixel: f32| {
            let mut offsets = [[0; 2]; BLOCKS];
            for (to, block) in offsets.iter_mut().zip(blocks.start as i32..) {
                *to = offset((block * BLOCK as i32) as f32 + pixel);
            }
            offsets
        };
        Self {
            first_half: at(0.5),
            centre: at(1.5),
            second_half: at(2.5),
            blocks,
        }
    }
}

/// A row of blocks, as a bit for each.
#[derive(Clone, Copy, Default)]
struct Row {
    /// The blocks that are all ink.
    full: u64,
    /// The blocks that may have any ink.
    inked: u64,
}

/// A block's column and row, counted from the corner of the painted area.
type Block = [u8; 2];

/// The blocks that cover a pose's area.
struct Blocks<'a, F> {
    field: &'a F,
    columns: Axis,
    rows: Axis,
    thresholds: Thresholds,
}

impl<F: Field> Blocks<'_, F> {
    /// Judges all blocks before any is painted, so that no branch waits for the field to reach the cache.
    fn classify(&self) -> [Row; BLOCKS] {
        let (width, far) = (self.columns.blocks.len(), self.thresholds.far_from_edge);
        let groups = &self.columns.centre.as_chunks::<LANES>().0[..width.div_ceil(LANES)];
        let mut rows = [Row::default(); BLOCKS];
        for (row, &offset) in rows
            .iter_mut()
            .zip(&self.rows.centre[..self.rows.blocks.len()])
        {
            for &group in groups.iter().rev() {
                let centres = vector(group) + vector([offset; LANES]);
                let ink = self.thresholds.ink(self.field.estimate(centres));
                row.full = row.full << LANES | u64::from(ink.simd_gt(far).to_bitmask());
                row.inked = row.inked << LANES | u64::from(ink.simd_gt(-far).to_bitmask());
            }
            row.full &= (1 << width) - 1;
            row.inked &= (1 << width) - 1;
        }
        rows
    }

    /// The depths in the quarters of each lane's block, in reading order.
    #[inline(always)]
    fn sample(&self, blocks: &[Block; LANES]) -> [Depths; 4] {
        let offsets = |table: &[Position; BLOCKS], axis: usize| {
            vector(from_fn(|lane| table[usize::from(blocks[lane][axis])]))
        };
        let left = offsets(&self.columns.first_half, 0);
        let right = offsets(&self.columns.second_half, 0);
        let top = offsets(&self.rows.first_half, 1);
        let bottom = offsets(&self.rows.second_half, 1);
        [
            self.field.sample(left + top),
            self.field.sample(right + top),
            self.field.sample(left + bottom),
            self.field.sample(right + bottom),
        ]
    }
}

#[inline(always)]
fn vector(positions: [Position; LANES]) -> Positions {
    cast(positions)
}

/// Paints the pose's area.
pub fn paint(tile: &mut Tile, pose: &Pose, pen: Pen, field: &impl Field) {
    let blocks = Blocks {
        field,
        columns: Axis::new(&pose.area.x, |x| pose.column(x)),
        rows: Axis::new(&pose.area.y, |y| pose.row(y)),
        thresholds: Thresholds::new(pen),
    };
    let (left, top) = (blocks.columns.blocks.start, blocks.rows.blocks.start);
    let mut add = |[column, row]: Block, bytes: [u8; BLOCK]| {
        tile.add(
            left + usize::from(column),
            (top + usize::from(row)) * BLOCK,
            bytes,
        );
    };

    let (mut on_edge, mut count) = ([Block::default(); BLOCKS * BLOCKS], 0);
    for (&Row { full, inked }, row) in blocks.classify().iter().zip(0..) {
        for column in set_bits(full) {
            add([column as u8, row], [0xff; BLOCK]);
        }
        for column in set_bits(inked & !full) {
            on_edge[count] = [column as u8, row];
            count += 1;
        }
    }
    for (group, first) in on_edge.as_chunks().0.iter().zip((0..count).step_by(LANES)) {
        let rows = blocks.thresholds.shade(blocks.sample(group));
        for (lane, &block) in group.iter().enumerate().take(count - first) {
            add(block, from_fn(|y| rows[y][lane] as u8));
        }
    }
}
