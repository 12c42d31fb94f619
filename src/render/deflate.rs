//! A zlib encoder for rows of line art (RFC 1950 and 1951).
//!
//! Nine bytes in ten equal the byte above them, so the only match it tries is the previous row.
//! That needs no hash table and no PNG filter. `benches/peers` compares it with the `png` crate.

use std::ops::Range;

use super::huffman::{self, Code};

const END_OF_BLOCK: usize = 256;
const SYMBOLS: usize = 286;
/// A shorter match costs more bits than its bytes do.
const SHORTEST_MATCH: usize = 4;
const LONGEST_MATCH: usize = 258;
/// The code is fitted to one row in this many.
const SAMPLING: usize = 11;

/// Appends `rows`, each of `stride` bytes, as a zlib stream. `stride` is from 5 to 32,768.
pub fn compress(rows: &[u8], stride: usize, out: &mut Vec<u8>) {
    let codes = huffman::codes(&estimate_counts(rows, stride));
    let (distance_symbol, distance_extra) = distance_symbol(stride);
    // A match is its length's code and extra bits, the one distance code, and that one's extra bits.
    let matches: [(u64, u8); LONGEST_MATCH + 1] = std::array::from_fn(|length| {
        let (symbol, extra) = length_symbol(length.max(SHORTEST_MATCH));
        let distance = Code { bits: 0, length: 1 };
        [codes[symbol], extra, distance, distance_extra]
            .iter()
            .fold((0, 0), |(bits, length), code| {
                (bits | u64::from(code.bits) << length, length + code.length)
            })
    });

    out.extend([0x78, 0x01]);
    let mut writer = BitWriter::new(std::mem::take(out));
    write_header(&mut writer, &codes, distance_symbol);
    for &byte in &rows[..stride] {
        writer.code(codes[usize::from(byte)]);
    }
    scan(rows, stride, stride..rows.len(), |token| match token {
        Token::Byte(byte) => writer.code(codes[usize::from(byte)]),
        Token::AsAbove(length) => writer.put(matches[length].0, matches[length].1),
    });
    writer.code(codes[END_OF_BLOCK]);
    *out = writer.finish();
    out.extend(simd_adler32::adler32(&rows).to_be_bytes());
}

enum Token {
    Byte(u8),
    AsAbove(usize),
}

#[inline(always)]
fn scan(rows: &[u8], stride: usize, range: Range<usize>, mut emit: impl FnMut(Token)) {
    let here = &rows[range.clone()];
    let above = &rows[range.start - stride..][..here.len()];
    let difference = |at: usize| {
        let word = |bytes: &[u8]| Some(u64::from_le_bytes(*bytes.get(at..)?.first_chunk()?));
        Some(word(here)? ^ word(above)?)
    };
    let mut at = 0;
    while let Some(first) = difference(at) {
        if first << (64 - 8 * SHORTEST_MATCH) != 0 {
            emit(Token::Byte(here[at]));
            at += 1;
            continue;
        }
        let mut length = 0;
        while length < LONGEST_MATCH - 8
            && let Some(word) = difference(at + length)
        {
            if word != 0 {
                length += word.trailing_zeros() as usize / 8;
                break;
            }
            length += 8;
        }
        emit(Token::AsAbove(length));
        at += length;
    }
    here[at..].iter().for_each(|&byte| emit(Token::Byte(byte)));
}

fn estimate_counts(rows: &[u8], stride: usize) -> [u32; SYMBOLS] {
    let mut counts = [0; SYMBOLS];
    for start in (stride..rows.len()).step_by(stride * SAMPLING) {
        scan(rows, stride, start..start + stride, |token| {
            let symbol = match token {
                Token::Byte(byte) => byte.into(),
                Token::AsAbove(length) => length_symbol(length).0,
            };
            counts[symbol] += SAMPLING as u32;
        });
    }
    counts
}

/// Starts the one block, which has codes of its own.
fn write_header(writer: &mut BitWriter, codes: &[Code], distance_symbol: usize) {
    const LAST_BLOCK_WITH_OWN_CODES: u64 = 0b101;
    writer.put(LAST_BLOCK_WITH_OWN_CODES, 3);
    writer.put((SYMBOLS - 257) as u64, 5);
    writer.put(distance_symbol as u64, 5);
    // Code lengths are sent as plain 4-bit numbers: the three repeat codes go unused.
    writer.put(19 - 4, 4);
    for position in 0..19 {
        writer.put(if position < 3 { 0 } else { 4 }, 3);
    }
    let distances = (0..=distance_symbol).map(|symbol| u8::from(symbol == distance_symbol));
    for length in codes.iter().map(|code| code.length).chain(distances) {
        writer.put((length.reverse_bits() >> 4).into(), 4);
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
        bits: (value & ((1 << spare) - 1)) as u32,
        length: spare as u8,
    };
    (((spare as usize) << precision) + (value >> spare), extra)
}

struct BitWriter {
    out: Vec<u8>,
    pending: u64,
    count: u8,
}

impl BitWriter {
    fn new(out: Vec<u8>) -> Self {
        Self {
            out,
            pending: 0,
            count: 0,
        }
    }

    #[inline(always)]
    fn code(&mut self, code: Code) {
        self.put(code.bits.into(), code.length);
    }

    /// Writes a whole word and keeps its full bytes, which spares a hard-to-predict branch.
    #[inline(always)]
    fn put(&mut self, bits: u64, length: u8) {
        self.pending |= bits << self.count;
        self.count += length;
        let end = self.out.len() + usize::from(self.count / 8);
        self.out.extend_from_slice(&self.pending.to_le_bytes());
        self.out.truncate(end);
        self.pending >>= self.count & !7;
        self.count &= 7;
    }

    fn finish(mut self) -> Vec<u8> {
        self.put(0, 7);
        self.out
    }
}
