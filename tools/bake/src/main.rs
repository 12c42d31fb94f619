//! Writes the sheets in `assets/`: `cargo run -p bake`.

use std::{
    error::Error,
    fs::{self, File},
    path::{Path, PathBuf},
    process::Command,
};

use image::{
    GrayImage,
    codecs::png::{CompressionType, FilterType, PngEncoder},
    imageops,
};
use sudoku_captcha::internals::render::typeset;

const SQUARE: usize = 160;
const HERE: &str = env!("CARGO_MANIFEST_DIR");

/// In each of these a 1 is upright and has a foot. Without one it reads as a 7 when turned
/// clockwise, and a slanted one bends into a 2.
const DIGIT_FACES: [&str; 8] = [
    "DejaVuSans-Bold",
    "DejaVuSans",
    "DejaVuSansCondensed-Bold",
    "DejaVuSansMono-Bold",
    "DejaVuSansMono",
    "DejaVuSerif-Bold",
    "DejaVuSerif",
    "DejaVuSerifCondensed-Bold",
];
const LETTER_FACES: [&str; 8] = [
    "NotoSans-Bold",
    "NotoSans-Regular",
    "NotoSans-BoldItalic",
    "DejaVuSans-Bold",
    "DejaVuSans",
    "DejaVuSansMono-Bold",
    "DejaVuSansMono-Oblique",
    "DejaVuSerif-Bold",
];
const SHAPES: [&str; 6] = ["CIRCLE", "TRIANGLE", "STAR", "HEART", "MOON", "LIGHTNING"];
/// A row is a family of icons that could be taken for each other. A puzzle gets one of each at most.
const ICONS: [[&str; 4]; 12] = [
    ["CLOCK", "GLOBE_SIMPLE", "SMILEY", "BASKETBALL"],
    ["CAT", "HORSE", "RABBIT", "BIRD"],
    ["CAR_PROFILE", "TRUCK", "JEEP", "TRACTOR"],
    ["KEY", "WRENCH", "HAMMER", "PENCIL_SIMPLE"],
    ["CAMERA", "ENVELOPE_SIMPLE", "GIFT", "LOCK_SIMPLE"],
    ["HOUSE", "CASTLE_TURRET", "CROWN_SIMPLE", "T_SHIRT"],
    ["TREE_EVERGREEN", "CACTUS", "FLOWER_TULIP", "TREE_PALM"],
    ["SUN", "STAR", "AIRPLANE", "GEAR_SIX"],
    ["COFFEE", "WINE", "FLASK", "HOURGLASS_SIMPLE"],
    ["UMBRELLA", "BELL", "CLOUD", "MUSIC_NOTES"],
    ["FISH", "ROCKET", "ANCHOR", "SAILBOAT"],
    ["SCISSORS", "EYEGLASSES", "BICYCLE", "HEADPHONES"],
];

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let noto = source_of("notosans")?.join("fonts");
    let dejavu = source_of("dejavu")?.join("assets/dejavu-fonts-ttf-2.37/ttf");
    let font = |face: &str| {
        let folder = if face.starts_with("Noto") {
            &noto
        } else {
            &dejavu
        };
        folder.join(format!("{face}.ttf"))
    };
    let (digits, letters) = (Vec::from_iter('1'..='6'), Vec::from_iter('A'..='F'));
    bake("digits", &DIGIT_FACES.map(font), &digits, 104.0)?;
    bake("letters", &LETTER_FACES.map(font), &letters, 104.0)?;

    let phosphor = source_of("egui-phosphor")?;
    let table = fs::read_to_string(phosphor.join("src/variants/codepoints.rs"))?;
    let [fill, bold, regular] =
        ["-Fill", "-Bold", ""].map(|face| phosphor.join(format!("res/Phosphor{face}.ttf")));
    let shapes = characters(&table, &SHAPES)?;
    bake("shapes", &[fill.clone(), bold.clone()], &shapes, 120.0)?;
    let icons = characters(&table, ICONS.as_flattened())?;
    bake("icons", &[bold, fill, regular], &icons, 132.0)
}

/// One row to a font, one column to a character.
fn bake(name: &str, fonts: &[PathBuf], text: &[char], extent: f32) -> Result<()> {
    let mut sheet = GrayImage::new((text.len() * SQUARE) as u32, (fonts.len() * SQUARE) as u32);
    for (font, row) in fonts.iter().zip(0..) {
        let strip = typeset(&fs::read(font)?, text, extent)?;
        imageops::replace(&mut sheet, &strip, 0, row * SQUARE as i64);
    }
    let file = File::create(Path::new(HERE).join(format!("../../assets/{name}.png")))?;
    let encoder = PngEncoder::new_with_quality(file, CompressionType::Best, FilterType::NoFilter);
    Ok(sheet.write_with_encoder(encoder)?)
}

/// The folder in which Cargo keeps a dependency.
fn source_of(package: &str) -> Result<PathBuf> {
    let output = Command::new(env!("CARGO"))
        .args(["metadata", "--format-version=1"])
        .current_dir(HERE)
        .output()?;
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    let metadata: serde_json::Value = serde_json::from_slice(&output.stdout)?;
    let manifest = metadata["packages"]
        .as_array()
        .and_then(|all| all.iter().find(|one| one["name"] == package))
        .and_then(|one| one["manifest_path"].as_str())
        .ok_or(format!("{package} is no dependency"))?;
    Ok(Path::new(manifest).with_file_name(""))
}

/// Looks icons up in lines such as `pub const CAT: &str = "\u{E748}";`.
fn characters(table: &str, names: &[&str]) -> Result<Vec<char>> {
    let find = |name: &str| {
        let (_, rest) = table.split_once(&format!("const {name}: &str = \"\\u{{"))?;
        char::from_u32(u32::from_str_radix(rest.split_once('}')?.0, 16).ok()?)
    };
    let find_or_fail = |name: &&str| find(name).ok_or(format!("no icon is named {name}").into());
    names.iter().map(find_or_fail).collect()
}
