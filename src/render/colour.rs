//! Paints symbols that keep their own colours.

use image::{GrayImage, Luma, RgbaImage};
use rand::Rng;

use super::{
    Distortion, PICTURE, SQUARE, calm,
    canvas::{Canvas, PAPER, TINT, TONES},
    glyph,
    layout::{Cell, Layout},
    marble,
    pose::{PADDING, Pose, Position, SUBPIXEL},
    tile::Tile,
};

const PALETTE_SIZE: usize = 128;
/// A pixel that is less opaque than this is paper.
const FAINT: u8 = 24;

pub struct ColourArt {
    sprites: Vec<Sprite>,
    palette: Palette,
}

struct Sprite {
    /// Colours as they look on white, with the opacity that they had.
    pixels: RgbaImage,
    hull: Vec<[f32; 2]>,
}

impl ColourArt {
    pub fn new(squares: Vec<RgbaImage>) -> Self {
        Self {
            palette: Palette::fit(&squares),
            sprites: squares.into_iter().map(Sprite::new).collect(),
        }
    }

    pub fn picture(
        &self,
        layout: &Layout,
        chosen: &[usize],
        distortion: Distortion,
        rng: &mut dyn Rng,
    ) -> Vec<u8> {
        let mut canvas = Canvas::new(PICTURE, PICTURE, 8);
        for cell in &layout.blanks {
            for y in cell.y..cell.y + cell.side {
                canvas.row_mut(y)[cell.x..][..cell.side].fill(TINT);
            }
        }
        for &(cell, value) in &layout.clues {
            let sprite = &self.sprites[chosen[usize::from(value) - 1]];
            let mut sway = |sway| Pose::random(sway, &sprite.hull, cell.side, 6.0, rng);
            // Marbling would hide dark and light colours, and a hairline is harmless to all.
            let (pose, hairlines) = match distortion {
                Distortion::Off => (Pose::straight(cell.side), 0),
                Distortion::Normal => (sway(&calm::SWAY), 1),
                Distortion::Strong => (sway(&marble::SWAY), 4),
            };
            self.paint(&mut canvas, [cell.x, cell.y], sprite, &pose);
            cross_out(&mut canvas, cell, hairlines, rng);
        }
        canvas.to_png(&self.palette.colours, &[])
    }

    pub fn strip(&self, chosen: &[usize]) -> Vec<u8> {
        let mut canvas = Canvas::new(chosen.len() * SQUARE, SQUARE, 8);
        let pose = Pose::straight(SQUARE);
        for (place, &symbol) in chosen.iter().enumerate() {
            self.paint(
                &mut canvas,
                [place * SQUARE, 0],
                &self.sprites[symbol],
                &pose,
            );
        }
        canvas.to_png(&self.palette.colours, &[0])
    }

    fn paint(&self, canvas: &mut Canvas, [left, top]: [usize; 2], sprite: &Sprite, pose: &Pose) {
        for y in pose.area.y.clone() {
            let row = &mut canvas.row_mut(top + y)[left..];
            for x in pose.area.x.clone() {
                row[x] = self.palette.index(sprite.colour(pose.source(x, y)));
            }
        }
    }
}

fn cross_out(canvas: &mut Canvas, cell: Cell, hairlines: usize, rng: &mut dyn Rng) {
    let mut lines = Tile::new(cell.side);
    for _ in 0..hairlines {
        calm::hairline(&mut lines, rng);
    }
    for y in 0..cell.side {
        for (x, pixel) in canvas.row_mut(cell.y + y)[cell.x..][..cell.side]
            .iter_mut()
            .enumerate()
        {
            if lines.tone(x, y) > TINT {
                *pixel = lines.tone(x, y);
            }
        }
    }
}

impl Sprite {
    fn new(pixels: RgbaImage) -> Self {
        let visible = GrayImage::from_fn(pixels.width(), pixels.height(), |x, y| {
            Luma([if pixels[(x, y)][3] < FAINT { 0 } else { 255 }])
        });
        Self {
            hull: glyph::hull(&visible),
            pixels,
        }
    }

    /// Bilinear, with the four channels side by side in one word.
    fn colour(&self, [x, y]: Position) -> [u8; 4] {
        const LOW_BYTES: u64 = 0x00ff_00ff_00ff_00ff;
        let pixel = |x: u32, y: u32| {
            let [x, y] = [x, y].map(|at| at.wrapping_sub(PADDING as u32));
            let pixel = self.pixels.get_pixel_checked(x, y);
            let word = u64::from(u32::from_le_bytes(
                pixel.map_or([255, 255, 255, 0], |p| p.0),
            ));
            (word | word << 24) & LOW_BYTES
        };
        let mix = |a: u64, b: u64, at: u32| {
            let share = u64::from(at % SUBPIXEL);
            ((a * (SUBPIXEL as u64 - share) + b * share) / SUBPIXEL as u64) & LOW_BYTES
        };
        let (left, top) = (x / SUBPIXEL, y / SUBPIXEL);
        let along = |y: u32| mix(pixel(left, y), pixel(left + 1, y), x);
        let word = mix(along(top), along(top + 1), y);
        ((word | word >> 24) as u32).to_le_bytes()
    }
}

struct Palette {
    colours: Vec<[u8; 3]>,
    /// The nearest entry for each colour of 15 bits.
    nearest: Vec<u8>,
}

impl Palette {
    /// Adds, one at a time, the colour that is served worst for how often it occurs. The
    /// commonest colours of a flat drawing thereby stay as they are.
    fn fit(squares: &[RgbaImage]) -> Self {
        let mut bins: Vec<Bin> = (0..1 << 15).map(Bin::new).collect();
        for pixel in squares.iter().flat_map(RgbaImage::pixels) {
            let [r, g, b, _] = pixel.0;
            bins[bin_of([r, g, b])].count([r, g, b]);
        }
        let mut colours = TONES.to_vec();
        // White has a second entry, because paper is transparent in the strip.
        let mut next = Some([255; 3]);
        while let Some(colour) = next.filter(|_| colours.len() < PALETTE_SIZE) {
            for bin in &mut bins {
                bin.offer(colour, colours.len() as u8);
            }
            colours.push(colour);
            let worst = bins.iter().max_by_key(|bin| bin.need());
            next = worst.filter(|bin| bin.need() > 0).map(|bin| bin.colour);
        }
        let nearest = bins.iter().map(|bin| bin.entry).collect();
        Self { colours, nearest }
    }

    fn index(&self, [r, g, b, opacity]: [u8; 4]) -> u8 {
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
    /// That of most of its pixels, if there is such a one.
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

    fn offer(&mut self, [r, g, b]: [u8; 3], entry: u8) {
        let square = |a: u8, b: u8| u32::from(a.abs_diff(b)) * u32::from(a.abs_diff(b));
        let error =
            square(r, self.colour[0]) + square(g, self.colour[1]) + square(b, self.colour[2]);
        if error < self.error {
            (self.entry, self.error) = (entry, error);
        }
    }

    fn need(&self) -> u64 {
        u64::from(self.error) * u64::from(self.pixels)
    }
}
