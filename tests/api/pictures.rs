//! `preview` and `sheet`.

use std::fs;

use tempfile::TempDir;

use test_support::command;

/// Runs a command line, and gives what it printed: as `Ok` if it succeeded.
fn run(folder: &TempDir, line: &str) -> Result<String, String> {
    let output = command(folder).args(line.split(' ')).output().unwrap();
    let printed = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    if output.status.success() {
        Ok(printed)
    } else {
        Err(printed)
    }
}

fn size(folder: &TempDir, name: &str) -> (u32, u32) {
    image::image_dimensions(folder.path().join(name)).unwrap()
}

fn folder_with_font() -> TempDir {
    let folder = TempDir::new().unwrap();
    fs::write(folder.path().join("font.ttf"), notosans::BOLD_TTF).unwrap();
    folder
}

#[test]
fn a_sheet_made_from_a_font_is_previewed_as_its_site_shows_it() {
    let folder = folder_with_font();
    run(
        &folder,
        "sheet --font font.ttf --text αβγδλπ --out greek.png",
    )
    .unwrap();
    assert_eq!(size(&folder, "greek.png"), (960, 160));

    let site = run(&folder, "new-site example.com").unwrap();
    let config = site + "puzzle = 'sudoku6'\nsymbols = ['greek.png']\ndistortion = 'off'\n";
    fs::write(folder.path().join("captcha.toml"), config).unwrap();
    let legend = run(
        &folder,
        "preview --config captcha.toml --out a.png --count 2",
    )
    .unwrap();
    assert!(
        legend.contains("sudoku6 of greek.png, distortion off"),
        "{legend}"
    );
    assert_eq!(size(&folder, "a.png"), (690, 349));
    let page = image::open(folder.path().join("a.png"))
        .unwrap()
        .into_luma8();
    assert!(page.iter().filter(|&&tone| tone < 64).count() > 10_000);
}

#[test]
fn a_doubtful_sheet_is_used_with_one_warning_and_check_counts_its_squares() {
    let folder = TempDir::new().unwrap();
    // Four cells of 200 px, each with a bar of another height.
    let sheet = image::GrayImage::from_fn(800, 160, |x, y| {
        let is_ink = (40..160).contains(&(x % 200)) && (20..50 + x / 200 * 30).contains(&y);
        image::Luma([if is_ink { 0 } else { 255 }])
    });
    sheet.save(folder.path().join("wide.webp")).unwrap();
    let site = || run(&folder, "new-site example.com").unwrap() + "symbols = ['wide.webp']\n";
    let config = site() + &site();
    fs::write(folder.path().join("captcha.toml"), config).unwrap();

    let warning =
        "wide.webp is read as 5 squares: a symbol seems to be cut between squares 2 and 3";
    let report = run(&folder, "check --config captcha.toml").unwrap();
    assert_eq!(report.matches(warning).count(), 1, "{report}");
    assert_eq!(report.matches("  sheet wide.webp: 5 squares").count(), 2);
    let legend = run(&folder, "preview --symbols wide.webp --count 1 --out a.png").unwrap();
    assert_eq!(legend.matches(warning).count(), 1, "{legend}");
}

#[test]
fn all_fills_in_what_the_options_leave_open() {
    let folder = TempDir::new().unwrap();
    let line = "preview --all --symbols shapes --distortion off,normal --count 1 --out a.png";
    let legend = run(&folder, line).unwrap();
    assert_eq!(legend.matches("of shapes").count(), 6, "{legend}");
    assert!(
        legend.contains("row 2, column 2: match of shapes, distortion normal"),
        "{legend}"
    );
    assert_eq!(size(&folder, "a.png"), (1372, 690));
}

#[test]
fn mistakes_are_named_and_nothing_is_written() {
    let folder = folder_with_font();
    fs::write(folder.path().join("notes.txt"), "no font").unwrap();
    for (line, cause) in [
        (
            "sheet --font font.ttf --text 春夏秋冬",
            "font.ttf cannot be used: it has no outline for '春' (U+6625)",
        ),
        ("sheet --font font.ttf --text abc", "3 characters"),
        (
            "sheet --font font.ttf --text abcb",
            "squares 2 and 4 look identical",
        ),
        (
            "sheet --font notes.txt --text abcd",
            "not a TrueType or OpenType font",
        ),
        (
            "sheet --font gone.ttf --text abcd",
            "cannot read the font gone.ttf",
        ),
        ("preview --sitekey nobody", "no site has the key"),
        ("preview --distortion wild", "off, normal, strong"),
        ("preview --symbols gone.png", "gone.png cannot be read"),
        ("preview --symbols digits --all --count 100", "900 pictures"),
    ] {
        let printed = run(&folder, &format!("{line} --out a.png")).unwrap_err();
        assert!(printed.contains(cause), "{line}: {printed}");
        assert!(!folder.path().join("a.png").exists());
    }
    let printed = run(&folder, "preview --count 1 --out gone/a.png").unwrap_err();
    assert!(printed.contains("cannot write gone/a.png"), "{printed}");
}
