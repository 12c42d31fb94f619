//! Palette rows held exactly as a PNG stores them, so that encoding copies nothing.

use super::deflate::Codebook;

/// Spare bytes after the last row, so that a SIMD write may start at any pixel.
const SPARE_BYTES: usize = 64;

pub struct Canvas {
    width: usize,
    height: usize,
    bits_per_pixel: u8,
    stride: usize,
    /// Each row follows its filter byte, which stays 0: no filter.
    bytes: Vec<u8>,
}

impl Canvas {
    /// Every pixel has palette entry 0.
    pub fn new(width: usize, height: usize, bits_per_pixel: u8) -> Self {
        let stride = 1 + (width * usize::from(bits_per_pixel)).div_ceil(8);
        Self {
            width,
            height,
            bits_per_pixel,
            stride,
            bytes: vec![0; stride * height + SPARE_BYTES],
        }
    }

    pub fn row_mut(&mut self, y: usize) -> &mut [u8] {
        &mut self.bytes[y * self.stride..][1..self.stride]
    }

    /// `N` bytes of row `y`, starting at `byte`. They may run into the next row.
    pub fn span_mut<const N: usize>(&mut self, byte: usize, y: usize) -> &mut [u8; N] {
        let rest = &mut self.bytes[y * self.stride + 1 + byte..];
        rest.first_chunk_mut()
            .expect("a span ends within the spare bytes")
    }

    fn rows(&self) -> &[u8] {
        &self.bytes[..self.stride * self.height]
    }

    /// A codebook for this canvas, and for others of its width.
    pub fn fit_codebook(&self) -> Codebook {
        Codebook::fit(self.rows(), self.stride)
    }

    /// `opacity` gives the alpha of the first palette entries. The others are opaque.
    pub fn to_png(&self, palette: &[[u8; 3]], opacity: &[u8], codebook: &Codebook) -> Vec<u8> {
        const INDEXED: u8 = 3;
        let mut png = Vec::with_capacity(self.bytes.len() / 6);
        png.extend(b"\x89PNG\r\n\x1a\n");
        chunk(&mut png, b"IHDR", |out| {
            out.extend((self.width as u32).to_be_bytes());
            out.extend((self.height as u32).to_be_bytes());
            out.extend([self.bits_per_pixel, INDEXED, 0, 0, 0]);
        });
        chunk(&mut png, b"PLTE", |out| out.extend(palette.as_flattened()));
        if !opacity.is_empty() {
            chunk(&mut png, b"tRNS", |out| out.extend(opacity));
        }
        chunk(&mut png, b"IDAT", |out| codebook.compress(self.rows(), out));
        chunk(&mut png, b"IEND", |_| {});
        png
    }
}

fn chunk(png: &mut Vec<u8>, name: &[u8; 4], write_body: impl FnOnce(&mut Vec<u8>)) {
    let start = png.len();
    png.extend([0; 4]);
    png.extend(name);
    write_body(png);
    let length = (png.len() - start - 8) as u32;
    png[start..start + 4].copy_from_slice(&length.to_be_bytes());
    let checksum = crc32fast::hash(&png[start + 4..]);
    png.extend(checksum.to_be_bytes());
}
