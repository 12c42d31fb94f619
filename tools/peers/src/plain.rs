//! Our picture made the obvious way: RGBA sprites, imageproc's rotation, the default PNG encoder.

use std::{hint::black_box, io::Cursor};

use base64::{Engine, prelude::BASE64_STANDARD};
use image::{ImageFormat, Rgba, RgbaImage, imageops};
use imageproc::{
    drawing::draw_filled_rect_mut,
    geometric_transformations::{Border, Interpolation, rotate_about_center},
    rect::Rect,
};
use rand::RngExt;

use sudoku_captcha::internals::puzzle::{Board, Kind};

pub fn challenge() -> impl FnMut() -> usize {
    let sheet = image::load_from_memory(include_bytes!("../../../assets/digits.png"))
        .unwrap()
        .into_luma8();
    let sprite = |symbol: u32| {
        RgbaImage::from_fn(160, 160, |x, y| {
            Rgba([28, 37, 59, sheet[(160 * symbol + x, y)][0]])
        })
    };
    let sprites: Vec<RgbaImage> = (0..4).map(sprite).collect();
    let corner = |cell: usize| [cell % 4, cell / 4].map(|place| 10 + 162 * place as i32);

    move || {
        let rng = &mut rand::rng();
        let puzzle = Kind::Sudoku.generate(Kind::Sudoku.spec().default_blanks, rng);
        let Board::Sudoku(board) = puzzle.board else {
            unreachable!("a sudoku was asked for");
        };
        let mut picture = RgbaImage::from_pixel(666, 666, Rgba([255; 4]));
        for [x, y] in board.blanks.iter().copied().map(corner) {
            let blank = Rect::at(x, y).of_size(160, 160);
            draw_filled_rect_mut(&mut picture, blank, Rgba([227, 232, 242, 255]));
        }
        let shown = (0..16).filter(|cell| !board.blanks.contains(cell));
        for (cell, value) in shown.zip(puzzle.clues) {
            let turned = rotate_about_center(
                &sprites[usize::from(value) - 1],
                rng.random_range(-0.35..0.35),
                Interpolation::Bilinear,
                Border::Constant(Rgba([28, 37, 59, 0])),
            );
            let [x, y] = corner(cell);
            imageops::overlay(&mut picture, &turned, x.into(), y.into());
        }
        let mut png = Cursor::new(Vec::new());
        picture.write_to(&mut png, ImageFormat::Png).unwrap();
        black_box(BASE64_STANDARD.encode(png.get_ref()));
        png.get_ref().len()
    }
}
