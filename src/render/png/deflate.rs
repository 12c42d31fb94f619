//! A zlib encoder for rows of line art (RFC 1950 and 1951).
//!
//! Nine bytes in ten equal the byte above them, so the only match it tries is the previous row.
//! That needs no hash table and no PNG filter.

use wide::u8x16;

use super::huffman::{self, Code};
use crate::render::bits::set_bits;

const END_OF_BLOCK: usize = 256;
const SYMBOLS: usize = 286;
const SHORTEST_MATCH: usize = 3;
const LONGEST_MATCH: usize = 258;
/// Input bytes that one `u64` of the bitmap of literals covers.
const WORD: usize = 64;
/// The Huffman code is fitted to a sample: one word of the bitmap in this many.
const SAMPLING: usize = 13;

/// Appends `rows`, each of `stride` bytes, as a zlib stream. `stride` is at most 32,768.
pub fn compress(rows: &[u8], stride: usize, out: &mut Vec<u8>) {
    let (first_row, rest) = rows.split_at(stride);
    let literals = map_literals(rest, rows);
    let codes = huffman::codes(&estimate_counts(rest, &literals));
    let (distance_symbol, distance_extra) = distance_symbol(stride);
    // A match is its length's code and extra bits, the one distance code, and that one's extra bits.
    let matches: [Code; LONGEST_MATCH + 1] = std::array::from_fn(|length| {
        if length < SHORTEST_MATCH {
            return Code::default();
        }
        let (symbol, extra) = length_symbol(length);
        let distance = Code { bits: 0, length: 1 };
        codes[symbol]
            .then(extra)
            .then(distance)
            .then(distance_extra)
    });

    out.extend([0x78, 0x01]);
    // Reserve for the worst case: a literal takes 2 bytes, and a match 5.
    let count = literals
        .iter()
        .map(|word| word.count_ones() as usize)
        .sum::<usize>();
    let mut writer = BitWriter::new(out, SYMBOLS + 2 * stride + 7 * count + rest.len() / 32);
    write_header(&mut writer, &codes, distance_symbol);
    for &byte in first_row {
        writer.write(codes[usize::from(byte)]);
    }
    let mut written = 0;
    for (&word, start) in literals.iter().zip((0_usize..).step_by(WORD)) {
        for at in set_bits(word).map(|bit| start + bit) {
            while at - written > LONGEST_MATCH {
                let length = LONGEST_MATCH.min(at - written - SHORTEST_MATCH);
                writer.write(matches[length]);
                written += length;
            }
            // A match of no bytes has no bits, which spares a branch that is hard to predict.
            writer.write(matches[at - written].then(codes[usize::from(rest[at])]));
            written = at + 1;
        }
    }
    writer.write(codes[END_OF_BLOCK]);
    let length = writer.finish();
    out.truncate(length);
    out.extend(simd_adler32::adler32(&rows).to_be_bytes());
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
    let mut map = Vec::with_capacity(last / WORD + 2);
    map.extend(words.map(differences));
    map.extend([u64::MAX >> (WORD - 1 - last % WORD), 0]);

    // The first row is all literals.
    let mut before = u64::MAX;
    for at in 0..map.len() - 1 {
        let (word, after) = (map[at], map[at + 1]);
        let behind = |bytes: usize| word << bytes | before >> (WORD - bytes);
        let ahead = |bytes: usize| word >> bytes | after << (WORD - bytes);
        map[at] |= behind(1) & (ahead(1) | ahead(2)) | behind(2) & ahead(1);
        before = word;
    }
    map
}

fn estimate_counts(bytes: &[u8], literals: &[u64]) -> [u32; SYMBOLS] {
    let mut counts = [0; SYMBOLS];
    let mut written = 0;
    for (&word, start) in literals.iter().zip((0_usize..).step_by(WORD)) {
        if start.is_multiple_of(WORD * SAMPLING) {
            for at in set_bits(word).map(|bit| start + bit) {
                if at > written {
                    counts[length_symbol((at - written).min(LONGEST_MATCH)).0] += SAMPLING as u32;
                }
                counts[usize::from(bytes[at])] += SAMPLING as u32;
                written = at + 1;
            }
        }
        if word != 0 {
            written = start + word.ilog2() as usize + 1;
        }
    }
    counts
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
    out: &'a mut [u8],
    at: usize,
    pending: Code,
}

impl<'a> BitWriter<'a> {
    /// Appends to `out`, which grows by `room` bytes at once.
    fn new(out: &'a mut Vec<u8>, room: usize) -> Self {
        let at = out.len();
        out.resize(at + room, 0);
        Self {
            out,
            at,
            pending: Code::default(),
        }
    }

    /// Stores a whole word each time and moves on by its full bytes, without a branch.
    #[inline(always)]
    fn write(&mut self, code: Code) {
        let Code { bits, length } = self.pending.then(code);
        self.out[self.at..self.at + 8].copy_from_slice(&bits.to_le_bytes());
        self.at += (length / 8) as usize;
        self.pending = Code {
            bits: bits >> (length & !7),
            length: length % 8,
        };
    }

    #[inline(always)]
    fn put(&mut self, bits: u64, length: u32) {
        self.write(Code { bits, length });
    }

    /// Where the written bytes end.
    fn finish(mut self) -> usize {
        self.put(0, 7);
        self.at
    }
}
