//! `sudoku-captcha sheet`

use std::fs;
use std::io::Cursor;
use std::path::PathBuf;

use image::{ImageFormat, imageops};

use super::common::{Result, print};
use crate::config::read_up_to;
use crate::puzzle::Kind;
use crate::render::{self, MAX_SQUARES, Pack};

/// The width or height of the largest character, in pixels.
const EXTENT: f32 = 124.0;
const MAX_FONT_BYTES: u64 = 256 << 20;

#[derive(clap::Args)]
pub struct Args {
    /// A TrueType or OpenType font; of a collection, the first is used
    #[arg(long, value_name = "FILE")]
    font: PathBuf,
    /// The symbols, one character each; spaces are skipped
    #[arg(long, allow_hyphen_values = true)]
    text: String,
    /// The PNG to write
    #[arg(long, value_name = "FILE")]
    out: PathBuf,
}

pub fn run(args: Args) -> Result {
    // Variation selectors come along unseen when an emoji is pasted.
    let is_symbol = |c: &char| !c.is_whitespace() && !('\u{fe00}'..='\u{fe0f}').contains(c);
    let text: Vec<char> = args.text.chars().filter(is_symbol).collect();
    let (count, fewest) = (text.len(), Kind::Sudoku.spec().symbols);
    if !(fewest..=MAX_SQUARES as usize).contains(&count) {
        let needs = format!("a sheet needs from {fewest} to {MAX_SQUARES}");
        return Err(format!("--text has {count} characters, and {needs}").into());
    }

    let (font, out) = (args.font.display(), args.out.display());
    let bytes = read_up_to(&args.font, MAX_FONT_BYTES)
        .map_err(|cause| format!("cannot read the font {font}: {cause}"))?;
    let mut strip = render::typeset(&bytes, &text, EXTENT)
        .map_err(|cause| format!("the font {font} cannot be used: {cause}"))?;
    imageops::invert(&mut strip);
    let mut png = Vec::new();
    strip.write_to(&mut Cursor::new(&mut png), ImageFormat::Png)?;

    // What the service would refuse at start-up is refused here, before it is written.
    Pack::from_sheet(out.to_string(), &png)?;
    fs::write(&args.out, png).map_err(|cause| format!("cannot write {out}: {cause}"))?;
    let next = "Name it in a site's `symbols`.";
    print(&[format!("Wrote {out} with {count} symbols. {next}")])
}
