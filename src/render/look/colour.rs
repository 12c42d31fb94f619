//! Paints symbols that keep their own colours.

use image::{GrayImage, Luma, RgbaImage};
use rand::Rng;

use super::palette::{FAINT, Palette};
use super::tones::TINT;
use super::{Distortion, normal, strong};
use crate::render::layout::{Cell, Layout};
use crate::render::png::Canvas;
use crate::render::raster::{PADDING, Pose, Position, SUBPIXEL, Tile, convex_hull, position};
use crate::render::sizes::{PICTURE, SQUARE};

pub struct ColourPainter {
    sprites: Vec<Sprite>,
    palette: Palette,
}

struct Sprite {
    /// Colours as they look on white, with the opacity that they had.
    pixels: RgbaImage,
    hull: Vec<[f32; 2]>,
}

impl ColourPainter {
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
            let mut random_pose = |limits| Pose::random(limits, &sprite.hull, cell.side, 6.0, rng);
            // Marbling would hide dark and light symbols, so `strong` gets more hairlines instead.
            let (pose, hairlines) = match distortion {
                Distortion::Off => (Pose::straight(cell.side), 0),
                Distortion::Normal => (random_pose(&normal::POSE_LIMITS), 1),
                Distortion::Strong => (random_pose(&strong::POSE_LIMITS), 4),
            };
            self.paint(&mut canvas, [cell.x, cell.y], sprite, &pose);
            add_hairlines(&mut canvas, cell, hairlines, rng);
        }
        canvas.to_png(&self.palette.colours, &[], &canvas.fit_codebook())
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
        canvas.to_png(&self.palette.colours, &[0], &canvas.fit_codebook())
    }

    fn paint(&self, canvas: &mut Canvas, [left, top]: [usize; 2], sprite: &Sprite, pose: &Pose) {
        let columns = Vec::from_iter(pose.area.x.clone().map(|x| pose.column(x as f32)));
        for y in pose.area.y.clone() {
            let (pixels, row) = (
                &mut canvas.row_mut(top + y)[left + pose.area.x.start..],
                pose.row(y as f32),
            );
            for (pixel, &column) in pixels.iter_mut().zip(&columns) {
                *pixel = self.palette.index(sprite.colour(position(column, row)));
            }
        }
    }
}

fn add_hairlines(canvas: &mut Canvas, cell: Cell, hairlines: usize, rng: &mut dyn Rng) {
    let mut lines = Tile::new(cell.side);
    for _ in 0..hairlines {
        normal::hairline(&mut lines, rng);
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
            hull: convex_hull(&visible),
            pixels,
        }
    }

    /// Bilinear, with the four channels side by side in one word.
    fn colour(&self, position: Position) -> [u8; 4] {
        const LOW_BYTES: u64 = 0x00ff_00ff_00ff_00ff;
        const ONE: u32 = SUBPIXEL as u32;
        // A negative coordinate becomes a large one, which is outside the square as well.
        let [x, y] = position.map(|at| u32::from(at.cast_unsigned()));
        let pixel = |x: u32, y: u32| {
            let [x, y] = [x, y].map(|at| at.wrapping_sub(PADDING as u32));
            let pixel = self.pixels.get_pixel_checked(x, y);
            let word = u64::from(u32::from_le_bytes(
                pixel.map_or([255, 255, 255, 0], |p| p.0),
            ));
            (word | word << 24) & LOW_BYTES
        };
        let mix = |a: u64, b: u64, at: u32| {
            let share = u64::from(at % ONE);
            ((a * (u64::from(ONE) - share) + b * share) / u64::from(ONE)) & LOW_BYTES
        };
        let (left, top) = (x / ONE, y / ONE);
        let along = |y: u32| mix(pixel(left, y), pixel(left + 1, y), x);
        let word = mix(along(top), along(top + 1), y);
        ((word | word >> 24) as u32).to_le_bytes()
    }
}
