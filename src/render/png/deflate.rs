//! A zlib encoder for rows of line art (RFC 1950 and 1951).
//!
//! Nine bytes in ten equal the byte above them, so the only match tried is the previous row.
//! That needs no hash table and no PNG filter.

use std::mem;

use wide::{u8x16, u64x2};

use super::huffman::{self, Code};
use crate::render::bits::set_bits;

const END_OF_BLOCK: usize = 256;
const SYMBOLS: usize = 286;
const SHORTEST_MATCH: usize = 3;
const LONGEST_MATCH: usize = 258;
/// Input bytes that one `u64` of the bitmap of literals covers.
const WORD: usize = 64;

/// The Huffman codes for rows of one width. A codebook can write any bytes, but is shortest for
/// rows like those that it was fitted to.
pub struct Codebook {
    stride: usize,
    symbols: [Code; SYMBOLS],
    /// For each length, all the bits of a match with the previous row.
    matches: [Code; LONGEST_MATCH + 1],
}

impl Codebook {
    /// `rows` are each of `stride` bytes, which is at most 32,768.
    pub fn fit(rows: &[u8], stride: usize) -> Self {
        let mut counts = [0; SYMBOLS];
        let rest = &rows[stride..];
        for_each_token(rest, &map_literals(rest, rows), |length, literal| {
            if length > 0 {
                counts[length_symbol(length).0] += 1;
            }
            if let Some(byte) = literal {
                counts[usize::from(byte)] += 1;
            }
        });
        let symbols = huffman::codes(&counts);
        // Only one distance symbol is in use, so its code is a single bit.
        let distance = Code { bits: 0, length: 1 }.then(distance_symbol(stride).1);
        let matches = std::array::from_fn(|length| {
            if length < SHORTEST_MATCH {
                return Code::default();
            }
            let (symbol, extra) = length_symbol(length);
            symbols[symbol].then(extra).then(distance)
        });
        Self {
            stride,
            symbols,
            matches,
        }
    }

    /// Appends `rows`, which must have the fitted width, as a zlib stream.
    pub fn compress(&self, rows: &[u8], out: &mut Vec<u8>) {
        let (first_row, rest) = rows.split_at(self.stride);
        let literals = map_literals(rest, rows);
        let count: usize = literals.iter().map(|word| word.count_ones() as usize).sum();

        out.extend([0x78, 0x01]);
        // Reserve for the worst case: a literal takes 2 bytes, and a match 5.
        let start = out.len();
        out.resize(
            start + SYMBOLS + 2 * self.stride + 7 * count + rest.len() / 32,
            0,
        );
        let mut writer = BitWriter {
            free: &mut out[start..],
            pending: Code::default(),
        };
        write_header(&mut writer, &self.symbols, distance_symbol(self.stride).0);
        for &byte in first_row {
            writer.write(self.symbols[usize::from(byte)]);
        }
        for_each_token(rest, &literals, |length, literal| {
            let literal =
                literal.map_or_else(Code::default, |byte| self.symbols[usize::from(byte)]);
            // A match of no bytes has no bits, which spares a branch that is hard to predict.
            writer.write(self.matches[length].then(literal));
        });
        writer.write(self.symbols[END_OF_BLOCK]);
        let unused = writer.finish();
        out.truncate(out.len() - unused);
        out.extend(simd_adler32::adler32(&rows).to_be_bytes());
    }
}

/// Calls `visit` with the length of each match, which may be 0, and the literal that follows it.
#[inline(always)]
fn for_each_token(bytes: &[u8], literals: &[u64], mut visit: impl FnMut(usize, Option<u8>)) {
    let mut done = 0;
    for (index, &word) in literals.iter().enumerate() {
        for at in set_bits(word).map(|bit| index * WORD + bit) {
            let mut length = at - done;
            while length > LONGEST_MATCH {
                let part = LONGEST_MATCH.min(length - SHORTEST_MATCH);
                visit(part, None);
                length -= part;
            }
            visit(length, Some(bytes[at]));
            done = at + 1;
        }
    }
}

/// A bit for each byte that is written as a literal: those that differ from the one above, those in
/// gaps too short for a match, and the last few.
fn map_literals(here: &[u8], above: &[u8]) -> Vec<u64> {
    let Some(last) = here.len().checked_sub(1) else {
        return Vec::new();
    };
    let differences = |(here, above): (&[u8; WORD], &[u8; WORD])| {
        let parts = here.as_chunks().0.iter().zip(above.as_chunks().0).zip(0..);
        !parts.fold(0, |same, ((&here, &above), part)| {
            same | u64::from(
                u8x16::from_array(here)
                    .simd_eq(u8x16::from_array(above))
                    .to_bitmask(),
            ) << (16 * part)
        })
    };
    let words = here[..last].as_chunks().0.iter().zip(above.as_chunks().0);
    let mut map = Vec::with_capacity(last / WORD + 4);
    // The first row is all literals.
    map.push(u64::MAX);
    map.extend(words.map(differences));
    map.extend([u64::MAX >> (WORD - 1 - last % WORD), 0, 0]);

    // One or two zeros between ones are too short for a match. This fills them, two words at a time.
    let fill_gaps = |pair: usize| {
        let words = &map[2 * pair..][..4];
        let [before, word, after] =
            [0, 1, 2].map(|at| u64x2::from_array([words[at], words[at + 1]]));
        let behind = |bytes: u32| word << bytes | before >> (u64::BITS - bytes);
        let ahead = |bytes: u32| word >> bytes | after << (u64::BITS - bytes);
        (word | behind(1) & (ahead(1) | ahead(2)) | behind(2) & ahead(1)).to_array()
    };
    Vec::from_iter((0..map.len() / 2 - 1).map(fill_gaps)).into_flattened()
}

/// Starts the only block, with dynamic Huffman codes.
#[inline(always)]
fn write_header(writer: &mut BitWriter, codes: &[Code], distance_symbol: usize) {
    const FINAL_DYNAMIC_BLOCK: u64 = 0b101;
    writer.put(FINAL_DYNAMIC_BLOCK, 3);
    writer.put((SYMBOLS - 257) as u64, 5);
    writer.put(distance_symbol as u64, 5);
    // Code lengths are sent as plain 4-bit numbers: the three repeat codes go unused.
    writer.put(19 - 4, 4);
    for position in 0..19 {
        writer.put(if position < 3 { 0 } else { 4 }, 3);
    }
    let distances = (0..=distance_symbol).map(|symbol| u32::from(symbol == distance_symbol));
    for length in codes.iter().map(|code| code.length).chain(distances) {
        writer.put((length.reverse_bits() >> 28).into(), 4);
    }
}

fn length_symbol(length: usize) -> (usize, Code) {
    if length == LONGEST_MATCH {
        return (SYMBOLS - 1, Code::default());
    }
    let (bucket, extra) = bucket(length - 3, 2);
    (END_OF_BLOCK + 1 + bucket, extra)
}

fn distance_symbol(distance: usize) -> (usize, Code) {
    bucket(distance - 1, 1)
}

/// Deflate's scale of lengths and distances: `2^precision` symbols to each doubling.
fn bucket(value: usize, precision: u32) -> (usize, Code) {
    let spare = (value | 1).ilog2().saturating_sub(precision);
    let extra = Code {
        bits: (value & ((1 << spare) - 1)) as u64,
        length: spare,
    };
    (((spare as usize) << precision) + (value >> spare), extra)
}

struct BitWriter<'a> {
    /// The bytes that are not complete yet.
    free: &'a mut [u8],
    pending: Code,
}

impl BitWriter<'_> {
    /// Stores a whole word each time and moves on by its full bytes, without a branch.
    #[inline(always)]
    fn write(&mut self, code: Code) {
        let Code { bits, length } = self.pending.then(code);
        self.free[..8].copy_from_slice(&bits.to_le_bytes());
        // At most 56 bits are pending. Saying so with `% 8` spares a second bounds check.
        self.free = &mut mem::take(&mut self.free)[length as usize / 8 % 8..];
        self.pending = Code {
            bits: bits >> (length & !7),
            length: length % 8,
        };
    }

    #[inline(always)]
    fn put(&mut self, bits: u64, length: u32) {
        self.write(Code { bits, length });
    }

    /// Completes the last byte, and tells how many bytes were not needed.
    fn finish(mut self) -> usize {
        self.put(0, 7);
        self.free.len()
    }
}
