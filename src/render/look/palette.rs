//! Colour quantisation: the palette for a sheet in colour.

use image::RgbaImage;

use super::tones::{PAPER, TONES};

const PALETTE_SIZE: usize = 128;
/// A pixel that is less opaque than this counts as background.
pub const FAINT: u8 = 24;

pub struct Palette {
    pub colours: Vec<[u8; 3]>,
    /// The nearest entry for each colour of 15 bits.
    nearest: Vec<u8>,
}

impl Palette {
    /// Greedily adds the colour with the largest total error, so the commonest colours of a flat
    /// drawing stay exact.
    pub fn fit(squares: &[RgbaImage]) -> Self {
        let mut bins: Vec<Bin> = (0..1 << 15).map(Bin::new).collect();
        for pixel in squares.iter().flat_map(RgbaImage::pixels) {
            let [r, g, b, _] = pixel.0;
            bins[bin_of([r, g, b])].count([r, g, b]);
        }
        let mut colours = TONES.to_vec();
        // White has a second entry, because entry 0 is transparent in the strip.
        let mut next = Some([255; 3]);
        while let Some(colour) = next.filter(|_| colours.len() < PALETTE_SIZE) {
            for bin in &mut bins {
                bin.consider_entry(colour, colours.len() as u8);
            }
            colours.push(colour);
            let worst = bins.iter().max_by_key(|bin| bin.total_error());
            next = worst
                .filter(|bin| bin.total_error() > 0)
                .map(|bin| bin.colour);
        }
        let nearest = bins.iter().map(|bin| bin.entry).collect();
        Self { colours, nearest }
    }

    pub fn index(&self, [r, g, b, opacity]: [u8; 4]) -> u8 {
        if opacity < FAINT {
            PAPER
        } else {
            self.nearest[bin_of([r, g, b])]
        }
    }
}

fn bin_of([r, g, b]: [u8; 3]) -> usize {
    usize::from(r >> 3) << 10 | usize::from(g >> 3) << 5 | usize::from(b >> 3)
}

/// The colours that share their top five bits in each channel.
struct Bin {
    /// The colour of the majority of its pixels, if they have one.
    colour: [u8; 3],
    lead: u32,
    pixels: u32,
    entry: u8,
    error: u32,
}

impl Bin {
    fn new(number: u32) -> Self {
        Self {
            colour: [10, 5, 0].map(|shift| ((number >> shift) << 3) as u8 | 4),
            lead: 0,
            pixels: 0,
            entry: 0,
            error: u32::MAX,
        }
    }

    /// Boyer and Moore's majority vote.
    fn count(&mut self, colour: [u8; 3]) {
        self.pixels += 1;
        if self.lead == 0 {
            self.colour = colour;
        }
        self.lead = if colour == self.colour {
            self.lead + 1
        } else {
            self.lead - 1
        };
    }

    fn consider_entry(&mut self, [r, g, b]: [u8; 3], entry: u8) {
        let square = |a: u8, b: u8| u32::from(a.abs_diff(b)) * u32::from(a.abs_diff(b));
        let error =
            square(r, self.colour[0]) + square(g, self.colour[1]) + square(b, self.colour[2]);
        if error < self.error {
            (self.entry, self.error) = (entry, error);
        }
    }

    fn total_error(&self) -> u64 {
        u64::from(self.error) * u64::from(self.pixels)
    }
}
