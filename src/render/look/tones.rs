//! The four palette entries that every picture starts with, from light to dark.

pub const PAPER: u8 = 0;
pub const TINT: u8 = 1;
pub const MIDDLE: u8 = 2;
pub const INK: u8 = 3;
pub const TONES: [[u8; 3]; 4] = [
    [0xff, 0xff, 0xff],
    [0xe3, 0xe8, 0xf2],
    [0x80, 0x88, 0x9a],
    [0x1c, 0x25, 0x3b],
];
