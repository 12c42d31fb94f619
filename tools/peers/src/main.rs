//! Times a challenge beside other CAPTCHA crates: `cargo run --release -p peers [BINARY]...`.
//! Each `BINARY` is another build of the service, to be timed over HTTP beside this one.

mod plain;
mod served;
mod timing;

use std::{env, fs, hint::black_box, io::Cursor, path::Path, process::ExitCode, sync::Arc};

use base64::{
    Engine,
    engine::{Simd, general_purpose::PAD},
};
use captcha::Difficulty;
use captcha_rs::CaptchaBuilder;
use image::{ImageFormat, Rgba, RgbaImage};
use png::{Compression, Filter};

use sudoku_captcha::internals::policy::Work;
use sudoku_captcha::internals::puzzle::Kind;
use sudoku_captcha::internals::render::{Distortion, Pack};
use timing::Case;

const OUR_PIXELS: &str = "666×666";

fn main() -> ExitCode {
    // This program is also the server that it times.
    if env::args().any(|argument| argument == "--config") {
        return sudoku_captcha::run_command_line();
    }
    let reference = Case::new("`captcha-rs` 0.5, default", "130×40", || {
        decoded_length(&CaptchaBuilder::new().build().to_base64())
    });
    let mut cases = vec![reference];
    let mut programs = vec![env::current_exe().unwrap()];
    programs.extend(env::args().skip(1).map(Into::into));
    for connections in [1, 8, 32] {
        cases.extend(programs.iter().map(|path| over_http(path, connections)));
    }
    cases.extend([
        Case::new("`captcha` 1.0, Easy", "220×120", || {
            decoded_length(&captcha::generate(Difficulty::Easy).as_base64().unwrap())
        }),
        Case::new("our picture, plainly", OUR_PIXELS, plain::challenge()),
    ]);
    cases.extend([1.0, 11.0, 120.0].map(checking_work));
    for (kind, pack) in [
        (Kind::Sudoku, "digits"),
        (Kind::Sudoku6, "digits"),
        (Kind::Match, "icons"),
    ] {
        cases.extend(Distortion::ALL.map(|level| ours(kind, built_in(pack), level)));
    }
    let other_packs = ["letters", "shapes", "icons"].map(built_in);
    for pack in other_packs.into_iter().chain([colour_sheet()]) {
        cases.push(ours(Kind::Sudoku, pack, Distortion::Normal));
    }
    cases.extend([
        encoding_alone("fast", Compression::Fast),
        encoding_alone("balanced", Compression::Balanced),
    ]);
    timing::report(&mut cases);
    ExitCode::SUCCESS
}

/// A whole request. The bytes that it reports are those of the reply's body.
fn over_http(program: &Path, connections: usize) -> Case {
    let file = program.file_name().unwrap().display();
    let name = format!("`/challenge` of {file}, {connections} at a time");
    let program = fs::canonicalize(program).unwrap();
    let measure = served::challenge(program.to_str().unwrap(), connections);
    Case::measured_by(&name, OUR_PIXELS, measure)
}

/// Checks a right proof, which costs the most. At difficulty 1 any numbers are right, and checking
/// them costs as much as at any other difficulty.
fn checking_work(seconds: f64) -> Case {
    let work = Work {
        difficulty: 1,
        ..Work::lasting(seconds)
    };
    let numbers = vec![0; work.parts as usize];
    Case::new(&format!("checking {seconds} s of work"), "", move || {
        let seed = black_box("9c1f5be0a7d34c68b2e9f01d6a4c7e35");
        assert!(work.is_done(seed, &numbers, &mut rand::rng()));
        0
    })
}

fn built_in(name: &str) -> Arc<Pack> {
    Pack::built_in(name).unwrap()
}

/// Four shapes, each in a colour.
fn colour_sheet() -> Arc<Pack> {
    let shapes = image::load_from_memory(include_bytes!("../../../assets/shapes.png"));
    let shapes = shapes.unwrap().into_luma8();
    let sheet = RgbaImage::from_fn(640, 160, |x, y| {
        let step = (x / 160 * 70) as u8;
        Rgba([220 - step, 90, step, shapes[(x, y)][0]])
    });
    let mut png = Cursor::new(Vec::new());
    sheet.write_to(&mut png, ImageFormat::Png).unwrap();
    Arc::new(Pack::from_sheet("a colour sheet".into(), png.get_ref()).unwrap())
}

/// All that the service does to make a challenge's pictures: puzzle, drawing, PNG and base64.
fn ours(kind: Kind, pack: Arc<Pack>, level: Distortion) -> Case {
    let base64 = Simd::standard(PAD);
    let name = format!("{kind}, {}, {level}", pack.name());
    Case::new(&name, OUR_PIXELS, move || {
        let rng = &mut rand::rng();
        let puzzle = kind.generate(kind.spec().default_blanks, rng);
        let picture = pack.draw(&puzzle, level, rng);
        black_box((
            base64.encode(&picture.png),
            picture.strip.map(|png| base64.encode(png)),
        ));
        picture.png.len()
    })
}

/// What the `png` crate makes of the rows of default pictures, which shows what our encoder saves.
fn encoding_alone(name: &str, compression: Compression) -> Case {
    let (pack, rng) = (built_in("digits"), &mut rand::rng());
    let decode = |_| {
        let puzzle = Kind::Sudoku.generate(Kind::Sudoku.spec().default_blanks, rng);
        let png = pack.draw(&puzzle, Distortion::Normal, rng).png;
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
