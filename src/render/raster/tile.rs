//! One cell at two bits a pixel.

use std::ops::Range;

use wide::u8x16;

use crate::render::png::Canvas;
use crate::render::sizes::SQUARE;

pub const PIXELS_PER_BYTE: usize = 4;
/// Side of the squares in which a tile is painted. Each of their rows is one byte.
pub const BLOCK: usize = PIXELS_PER_BYTE;
/// A row's bytes, rounded up to whole vectors, with room to shift them.
const SPAN: usize = 48;

/// A rectangle within a cell.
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
    /// Each row starts with a zero byte, which `blit` shifts in at the left.
    rows: Box<[[u8; 1 + SPAN]; SQUARE]>,
}

impl Tile {
    pub fn new(side: usize) -> Self {
        Self {
            side,
            rows: Box::new([[0; 1 + SPAN]; SQUARE]),
        }
    }

    pub fn filled(side: usize, tone: u8) -> Self {
        let mut row = [tone * 0b0101_0101; 1 + SPAN];
        row[0] = 0;
        Self {
            side,
            rows: Box::new([row; SQUARE]),
        }
    }

    pub fn side(&self) -> usize {
        self.side
    }

    pub fn tone(&self, x: usize, y: usize) -> u8 {
        self.rows[y][1 + x / PIXELS_PER_BYTE] >> (6 - 2 * (x % PIXELS_PER_BYTE)) & 0b11
    }

    /// Darkens the pixels of one byte in each of the rows from `y` on. Tones are combined by
    /// bitwise or, which never lightens a pixel.
    #[inline(always)]
    pub fn add<const N: usize>(&mut self, column: usize, y: usize, bytes: [u8; N]) {
        for (row, byte) in self.rows[y..y + N].iter_mut().zip(bytes) {
            row[1 + column] |= byte;
        }
    }

    /// Adds the tile to a two-bit canvas, with its top left corner at any pixel.
    pub fn blit(&self, canvas: &mut Canvas, x: usize, y: usize) {
        let skipped = x % PIXELS_PER_BYTE;
        let first_pixels = |count: usize| !(0xff_u32 >> (2 * count.min(PIXELS_PER_BYTE))) as u8;
        let clip: [u8; SPAN] = std::array::from_fn(|byte| {
            first_pixels((skipped + self.side).saturating_sub(byte * PIXELS_PER_BYTE))
        });
        let shift = 2 * skipped as u32;
        for (row, y) in self.rows[..self.side].iter().zip(y..) {
            let span = canvas.span_mut::<SPAN>(x / PIXELS_PER_BYTE, y);
            for (to, at) in span.as_chunks_mut().0.iter_mut().zip([0, 16, 32]) {
                let mut bytes = vector(&row[at + 1..]);
                if shift > 0 {
                    bytes = bytes >> shift | vector(&row[at..]) << (8 - shift);
                }
                *to = (u8x16::from_array(*to) | bytes & vector(&clip[at..])).to_array();
            }
        }
    }
}

#[inline(always)]
fn vector(bytes: &[u8]) -> u8x16 {
    u8x16::from_array(*bytes.first_chunk().expect("a span is whole vectors"))
}
