//! The largest sheet, where memory is short.

use std::io::Write;
use std::process::Command;

#[test]
fn a_16_bit_sheet_of_25_million_pixels_opens_in_256_mb() {
    let folder = tempfile::tempdir().unwrap();
    let file = std::fs::File::create(folder.path().join("deep.png")).unwrap();
    let mut encoder = png::Encoder::new(file, 10_000, 2500);
    encoder.set_color(png::ColorType::Rgba);
    encoder.set_depth(png::BitDepth::Sixteen);
    encoder.set_compression(png::Compression::Fast);
    let mut writer = encoder.write_header().unwrap();
    let tiles = [[200, 0, 0], [0, 120, 0], [0, 0, 200], [120, 0, 120]];
    let row = tiles
        .map(|[r, g, b]| [r, r, g, g, b, b, 255, 255].repeat(2500))
        .concat();
    let mut rows = writer.stream_writer().unwrap();
    for _ in 0..2500 {
        rows.write_all(&row).unwrap();
    }
    rows.finish().unwrap();
    writer.finish().unwrap();

    let output = Command::new("prlimit")
        .args(["--as=256000000", &test_support::binary(), "check"])
        .env_clear()
        .env("SUDOKU_CAPTCHA_SYMBOLS", "deep.png")
        .current_dir(&folder)
        .output()
        .unwrap();
    let printed = String::from_utf8_lossy(&output.stdout);
    assert!(printed.contains("sheet deep.png: 4 squares"), "{output:?}");
}
