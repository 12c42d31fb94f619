//! Prints sudokus of its own making as lines of JSON: a challenge's fields, and the clues' values.
//! It shares the product's source, and nothing with a running server.

use std::{
    env,
    error::Error,
    io::{self, Write},
    path::Path,
};

use base64::{Engine, prelude::BASE64_STANDARD};
use rand::{SeedableRng, rngs::StdRng};

use sudoku_captcha::internals::puzzle::{Kind, Puzzle};
use sudoku_captcha::internals::render::{self, Pack};

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [kind, pack, level, count, seed] = &arguments[..] else {
        return Err("usage: labelled sudoku|sudoku6 PACK LEVEL COUNT SEED".into());
    };
    let (kind, level): (Kind, _) = (kind.parse()?, level.parse()?);
    let pack = Pack::open(pack, Path::new(""))?;
    pack.check(kind)?;
    let mut rng = StdRng::seed_from_u64(seed.parse()?);
    let mut out = io::stdout().lock();

    for _ in 0..count.parse::<usize>()? {
        let puzzle = Puzzle::generate(kind, kind.default_blanks(), &mut rng);
        let picture = render::draw(&puzzle, &pack, level, &mut rng);
        let (Puzzle::Sudoku(sudoku), Some(strip)) = (&puzzle, picture.strip) else {
            return Err("only a sudoku has a strip that names its symbols".into());
        };
        let (size, blanks) = (sudoku.size(), sudoku.blanks());
        let clues: Vec<u8> = sudoku.clues().map(|(_, value)| value).collect();
        let image = BASE64_STANDARD.encode(picture.png);
        writeln!(
            out,
            r#"{{"kind":"sudoku","size":{size},"blanks":{blanks:?},"clues":{clues:?},"candidates":"{strip}","image":"data:image/png;base64,{image}"}}"#
        )?;
    }
    Ok(())
}
