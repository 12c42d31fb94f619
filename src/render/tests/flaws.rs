//! The warnings about a sheet that opens.

use image::{Rgba, RgbaImage, imageops};

use super::sheets::{BLACK, CLEAR, COLOURS, WHITE, blocks, open, png};

const CREAM: [u8; 4] = [255, 253, 208, 255];

fn warnings(sheet: RgbaImage) -> String {
    Vec::from_iter(open(&png(sheet)).warnings()).join("\n")
}

/// The built-in icons, each in the middle of a cell. `paint` gives a cell's ink and ground.
fn grid(
    [columns, rows]: [u32; 2],
    [width, height]: [u32; 2],
    paint: impl Fn(usize) -> [[u8; 4]; 2],
) -> RgbaImage {
    let icons = image::open("assets/icons.png").unwrap().into_luma8();
    let side = width.min(height);
    RgbaImage::from_fn(columns * width, rows * height, |x, y| {
        let cell = y / height * columns + x / width;
        let [across, down] = [(x, width), (y, height)]
            .map(|(at, length)| (at % length).checked_sub((length - side) / 2))
            .map(|at| at.filter(|&at| at < side).map(|at| at * 160 / side));
        let is_ink = across
            .zip(down)
            .is_some_and(|(across, down)| icons[(cell * 160 + across, down)][0] >= 128);
        Rgba(paint(cell as usize)[usize::from(!is_ink)])
    })
}

fn one_ink(_: usize) -> [[u8; 4]; 2] {
    [BLACK, WHITE]
}

fn colours(cell: usize) -> [[u8; 4]; 2] {
    [COLOURS[cell % 4], CLEAR]
}

fn tiles(cell: usize) -> [[u8; 4]; 2] {
    [WHITE, COLOURS[cell % 4]]
}

#[test]
fn cells_that_are_not_the_squares_are_pointed_out() {
    for (cells, size, warning) in [
        ([4, 1], [200, 160], "5 squares: a symbol seems to be cut"),
        ([4, 1], [160, 80], "8 squares: a symbol seems to be cut"),
        ([5, 1], [64, 80], "4 squares: a symbol seems to be cut"),
        ([8, 1], [40, 80], "4 squares: each square seems to hold 2"),
        ([8, 2], [40, 40], "4 squares: it seems to have 2 rows"),
        ([10, 2], [32, 40], "4 squares: it seems to have 2 rows"),
        ([12, 3], [40, 40], "4 squares: it seems to have 3 rows"),
    ] {
        for paint in [one_ink, colours] {
            let found = warnings(grid(cells, size, paint));
            assert!(found.contains(warning), "{cells:?} of {size:?}: {found}");
        }
    }
    assert!(warnings(grid([4, 1], [100, 80], tiles)).contains("cut between squares 1 and 2"));
}

#[test]
fn faint_symbols_are_pointed_out() {
    let mut one_yellow = COLOURS;
    one_yellow[2] = [255, 255, 0, 255];
    for (inks, ground, warning) in [
        (
            [CREAM; 4],
            CLEAR,
            "square 1 is all but invisible, like 3 more;",
        ),
        (one_yellow, WHITE, "square 3 is all but invisible;"),
        ([[10, 10, 60, 255]; 4], BLACK, "all but invisible"),
        ([[255, 160, 160, 70]; 4], CLEAR, "all but invisible"),
    ] {
        let found = warnings(blocks(160, inks, ground));
        assert!(found.contains(warning), "{inks:?}: {found}");
    }
}

#[test]
fn sound_sheets_get_no_warning() {
    let mut framed = grid([4, 1], [80, 80], one_ink);
    for (x, y, pixel) in framed.enumerate_pixels_mut() {
        if [x % 80, y].iter().any(|at| !(2..78).contains(at)) {
            *pixel = Rgba(BLACK);
        }
    }
    let faces: [&[u32]; 4] = [&[4], &[0, 8], &[0, 4, 8], &[0, 2, 6, 8]];
    let dice = RgbaImage::from_fn(36, 9, |x, y| {
        let has_pip = faces[x as usize / 9].contains(&(y / 3 * 3 + x % 9 / 3));
        Rgba(if has_pip && x % 3 == 1 && y % 3 == 1 {
            BLACK
        } else {
            WHITE
        })
    });
    let digits = image::open("assets/digits.png").unwrap().into_rgba8();
    for (name, sheet) in [
        ("colours", grid([4, 1], [80, 80], colours)),
        ("tiles", grid([4, 1], [80, 80], tiles)),
        ("cream on black", blocks(160, [CREAM; 4], BLACK)),
        (
            "digits",
            imageops::crop_imm(&digits, 0, 0, 960, 160).to_image(),
        ),
        ("framed", framed),
        ("dice", dice),
    ] {
        assert_eq!(warnings(sheet), "", "{name}");
    }
}
