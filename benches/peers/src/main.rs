//! Times a challenge beside other CAPTCHA crates, on one thread:
//! `cargo run --release --manifest-path benches/peers/Cargo.toml`.

mod plain;
#[allow(dead_code, unused_imports)]
#[path = "../../../src/puzzle/mod.rs"]
mod puzzle;
#[allow(dead_code, unused_imports)]
#[path = "../../../src/render/mod.rs"]
mod render;
mod timing;

use std::{hint::black_box, io::Cursor, path::Path};

use base64::{
    Engine,
    engine::{Simd, general_purpose::PAD},
};
use captcha::Difficulty;
use captcha_rs::CaptchaBuilder;
use png::{Compression, Filter};

use puzzle::{Kind, Puzzle};
use render::{Distortion, Pack};
use timing::Case;

const OUR_PIXELS: &str = "666×666";

fn main() {
    let mut cases = vec![
        Case::new("`captcha-rs` 0.5, default", "130×40", || {
            decoded_length(&CaptchaBuilder::new().build().to_base64())
        }),
        Case::new("`captcha` 1.0, Easy", "220×120", || {
            decoded_length(&captcha::generate(Difficulty::Easy).as_base64().unwrap())
        }),
        Case::new("our picture, plainly", OUR_PIXELS, plain::challenge()),
    ];
    for (kind, pack) in [
        (Kind::Sudoku, "digits"),
        (Kind::Sudoku6, "digits"),
        (Kind::Match, "icons"),
    ] {
        cases.extend(Distortion::ALL.map(|level| ours(kind, pack, level)));
    }
    for pack in ["letters", "shapes", "icons"] {
        cases.push(ours(Kind::Sudoku, pack, Distortion::Normal));
    }
    cases.extend([
        encoding_alone("fast", Compression::Fast),
        encoding_alone("balanced", Compression::Balanced),
    ]);
    timing::report(&mut cases);
}

/// All that the service does to make a challenge's pictures: puzzle, drawing, PNG and base64.
fn ours(kind: Kind, pack_name: &str, level: Distortion) -> Case {
    let pack = Pack::open(pack_name, Path::new("")).unwrap();
    let base64 = Simd::standard(PAD);
    let name = format!("{kind}, {pack_name}, {level}");
    Case::new(&name, OUR_PIXELS, move || {
        let rng = &mut rand::rng();
        let puzzle = Puzzle::generate(kind, kind.default_blanks(), rng);
        let picture = render::draw(&puzzle, &pack, level, rng);
        black_box((base64.encode(&picture.png), picture.strip));
        picture.png.len()
    })
}

/// What the `png` crate makes of the rows of default pictures, which shows what our encoder saves.
fn encoding_alone(name: &str, compression: Compression) -> Case {
    let (pack, rng) = (
        Pack::open("digits", Path::new("")).unwrap(),
        &mut rand::rng(),
    );
    let decode = |_| {
        let puzzle = Puzzle::generate(Kind::Sudoku, Kind::Sudoku.default_blanks(), rng);
        let png = render::draw(&puzzle, &pack, Distortion::Normal, rng).png;
        let mut reader = png::Decoder::new(Cursor::new(png)).read_info().unwrap();
        let mut rows = vec![0; reader.output_buffer_size().unwrap()];
        reader.next_frame(&mut rows).unwrap();
        (reader.info().clone(), rows)
    };
    let pictures: Vec<_> = (0..31).map(decode).collect();
    let mut turn = 0;
    let name = format!("encoding alone with `png`, {name}");
    Case::new(&name, OUR_PIXELS, move || {
        turn += 1;
        let (info, rows) = &pictures[turn % pictures.len()];
        let mut png = Vec::new();
        let mut encoder = png::Encoder::with_info(&mut png, info.clone()).unwrap();
        encoder.set_compression(compression);
        encoder.set_filter(Filter::Up);
        encoder
            .write_header()
            .unwrap()
            .write_image_data(rows)
            .unwrap();
        png.len()
    })
}

/// The bytes of the image in base64 text or a data URL.
fn decoded_length(text: &str) -> usize {
    let start = text[..32].find(',').map_or(0, |comma| comma + 1);
    black_box(&text[start..]).trim_end_matches('=').len() * 3 / 4
}
