//! A solution of any kind, packed into 16 bytes.

use std::fmt;

use subtle::ConstantTimeEq;

const CELLS: u64 = 36;
const VALUES: u64 = 6;
const BITS_PER_CELL: u64 = 3;
const CELL_MASK: u128 = (1 << BITS_PER_CELL) - 1;
/// A bit for each tile, below the tag.
const TILES: u64 = 127;
/// Set in every answer of tiles, so that none equals an answer of cells.
const TILES_TAG: u128 = 1 << TILES;

/// Compared in constant time, and never printed.
#[derive(Clone, Copy)]
pub struct Answer(u128);

impl Answer {
    /// From `(cell, value)` pairs in any order. `None` if no puzzle has such an answer.
    pub fn from_cells(cells: impl IntoIterator<Item = (u64, u64)>) -> Option<Self> {
        let mut bits = 0u128;
        for (cell, value) in cells {
            if cell >= CELLS || !(1..=VALUES).contains(&value) {
                return None;
            }
            let shift = cell * BITS_PER_CELL;
            if bits >> shift & CELL_MASK != 0 {
                return None;
            }
            bits |= u128::from(value) << shift;
        }
        (bits != 0).then_some(Self(bits))
    }

    /// From the picked tiles in any order. `None` if no puzzle has such an answer.
    pub fn from_tiles(tiles: impl IntoIterator<Item = u64>) -> Option<Self> {
        let mut bits = 0u128;
        for tile in tiles {
            if tile >= TILES || bits >> tile & 1 == 1 {
                return None;
            }
            bits |= 1 << tile;
        }
        (bits != 0).then_some(Self(bits | TILES_TAG))
    }

    pub fn to_bytes(self) -> [u8; 16] {
        self.0.to_le_bytes()
    }

    pub fn from_bytes(bytes: [u8; 16]) -> Self {
        Self(u128::from_le_bytes(bytes))
    }
}

impl PartialEq for Answer {
    fn eq(&self, other: &Self) -> bool {
        self.to_bytes().ct_eq(&other.to_bytes()).into()
    }
}

impl Eq for Answer {}

impl fmt::Debug for Answer {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Answer(..)")
    }
}
