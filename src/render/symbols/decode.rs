//! Turns a sheet's file into pixels, within a bound on memory.

use std::io::Cursor;

use image::codecs::webp::WebPDecoder;
use image::metadata::Orientation;
use image::{DynamicImage, ImageDecoder, ImageFormat, RgbImage, RgbaImage};
use png::{BitDepth, InterlaceInfo, Transformations};
use zune_jpeg::JpegDecoder;
use zune_jpeg::zune_core::bytestream::ZCursor;
use zune_jpeg::zune_core::colorspace::ColorSpace;
use zune_jpeg::zune_core::options::DecoderOptions;

use crate::render::sizes::SQUARE;

pub const MAX_FILE_BYTES: u64 = 32 << 20;
const MAX_PNG_PIXELS: u64 = 6 * 2048 * 2048;
/// JPEG and WebP get a lower limit, because their decoders need up to 11 bytes a pixel.
const MAX_OTHER_PIXELS: u64 = 4 * 2048 * 2048;
/// Bounds the memory for a decoder's rows. No sheet within the other limits is wider.
const MAX_WIDTH: u32 = 65_535;

#[derive(Debug, thiserror::Error)]
pub enum DecodeError {
    #[error("it is too large: the file may have {} MiB", MAX_FILE_BYTES >> 20)]
    FileTooLarge,
    #[error(
        "it is too large at {0}×{1} px: this format may have {megapixels} million pixels and a \
         width of {MAX_WIDTH} px, and squares of {SQUARE} px are enough",
        megapixels = .2 / 1_000_000
    )]
    TooLarge(u32, u32, u64),
    #[error("it is not a readable {0} ({1}); save it again, or as a PNG")]
    Broken(&'static str, String),
    #[error(
        "it is an SVG; export it as a PNG that is {SQUARE} px high, for example with \
         `rsvg-convert --height {SQUARE} --output sheet.png sheet.svg`"
    )]
    Svg,
    #[error(
        "it is in {0} format; save it as a PNG, for example with `magick 'FILE[0]' sheet.png`, \
         which takes the first frame"
    )]
    OtherFormat(String),
    #[error("it is not a PNG, JPEG or WebP picture")]
    Unknown,
}

type Result<T> = std::result::Result<T, DecodeError>;

/// Tells the format from the content. An animation gives its first frame.
pub fn decode(file: &[u8]) -> Result<RgbaImage> {
    if file.len() as u64 > MAX_FILE_BYTES {
        return Err(DecodeError::FileTooLarge);
    }
    match image::guess_format(file) {
        Ok(ImageFormat::Png) => png(file),
        Ok(ImageFormat::Jpeg) => jpeg(file),
        Ok(ImageFormat::WebP) => webp(file),
        Ok(other) => Err(DecodeError::OtherFormat(
            format!("{other:?}").to_uppercase(),
        )),
        Err(_) if file.windows(4).take(4096).any(|tag| tag == b"<svg") => Err(DecodeError::Svg),
        Err(_) => Err(DecodeError::Unknown),
    }
}

/// Whether compression may have made a flat colour uneven.
pub fn may_be_lossy(file: &[u8]) -> bool {
    image::guess_format(file).ok() != Some(ImageFormat::Png)
}

/// Decodes a row at a time, because `image` would hold a 16-bit picture whole, beside its 8-bit copy.
fn png(file: &[u8]) -> Result<RgbaImage> {
    let mut decoder = png::Decoder::new(Cursor::new(file));
    decoder.set_transformations(Transformations::EXPAND | Transformations::ALPHA);
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let mut reader = decoder.read_info().map_err(broken("PNG"))?;
    let (width, height) = reader.info().size();
    check_size(width, height, MAX_PNG_PIXELS)?;
    let (colour, depth) = reader.output_color_type();
    let (mut pixels, stride) = (RgbaImage::new(width, height), 4 * width as usize);
    let mut rows_read = 0;
    while let Some(row) = reader.next_interlaced_row().map_err(broken("PNG"))? {
        let rgba = to_rgba8(row.data(), colour.samples(), depth);
        match row.interlace() {
            InterlaceInfo::Adam7(pass) => {
                png::expand_interlaced_row(&mut pixels, stride, &rgba, pass, 32);
            }
            InterlaceInfo::Null(_) => {
                pixels.as_mut()[rows_read * stride..][..rgba.len()].copy_from_slice(&rgba);
            }
        }
        rows_read += 1;
    }
    // Some programs put the EXIF chunk after the pixels. Damage there leaves the picture whole.
    let _ = reader.finish();
    let exif = reader.info().exif_metadata.as_deref();
    let orientation = exif.and_then(Orientation::from_exif_chunk);
    Ok(upright(pixels.into(), orientation))
}

/// The row is grey or RGB, with alpha.
fn to_rgba8(row: &[u8], channels: usize, depth: BitDepth) -> Vec<u8> {
    let round = |&pair| ((u32::from(u16::from_be_bytes(pair)) + 128) / 257) as u8;
    let samples = match depth {
        BitDepth::Sixteen => row.as_chunks().0.iter().map(round).collect(),
        _ => row.to_vec(),
    };
    let spread = |&[grey, alpha]: &[u8; 2]| [grey, grey, grey, alpha];
    match channels {
        2 => samples.as_chunks().0.iter().flat_map(spread).collect(),
        _ => samples,
    }
}

/// Decodes strictly, because `image` would fill the missing part of a cut-off file with grey.
fn jpeg(file: &[u8]) -> Result<RgbaImage> {
    let options = DecoderOptions::default()
        .set_strict_mode(true)
        .set_max_width(usize::MAX)
        .set_max_height(usize::MAX)
        .jpeg_set_out_colorspace(ColorSpace::RGB);
    let mut decoder = JpegDecoder::new_with_options(ZCursor::new(file), options);
    decoder.decode_headers().map_err(broken("JPEG"))?;
    let (width, height) = decoder.dimensions().unwrap_or_default();
    check_size(width as u32, height as u32, MAX_OTHER_PIXELS)?;
    let mut pixels = RgbImage::new(width as u32, height as u32);
    decoder.decode_into(&mut pixels).map_err(broken("JPEG"))?;
    let orientation = decoder
        .exif()
        .and_then(|exif| Orientation::from_exif_chunk(exif));
    drop(decoder);
    Ok(upright(pixels.into(), orientation))
}

fn webp(file: &[u8]) -> Result<RgbaImage> {
    let mut decoder = WebPDecoder::new(Cursor::new(file)).map_err(broken("WebP"))?;
    let (width, height) = decoder.dimensions();
    check_size(width, height, MAX_OTHER_PIXELS)?;
    let orientation = decoder.orientation().ok();
    let pixels = DynamicImage::from_decoder(decoder).map_err(broken("WebP"))?;
    Ok(upright(pixels, orientation))
}

fn upright(mut pixels: DynamicImage, orientation: Option<Orientation>) -> RgbaImage {
    use Orientation::{NoTransforms, Rotate90, Rotate90FlipH, Rotate270, Rotate270FlipH};
    let is_row = pixels.width() > pixels.height();
    pixels.apply_orientation(match orientation {
        // A sheet is a row, so a tag that would stand it on end is left over from before an edit.
        Some(Rotate90 | Rotate270 | Rotate90FlipH | Rotate270FlipH) if is_row => NoTransforms,
        _ => orientation.unwrap_or(NoTransforms),
    });
    pixels.into_rgba8()
}

fn check_size(width: u32, height: u32, max_pixels: u64) -> Result<()> {
    match u64::from(width) * u64::from(height) {
        0 => Err(DecodeError::Unknown),
        pixels if pixels > max_pixels || width > MAX_WIDTH => {
            Err(DecodeError::TooLarge(width, height, max_pixels))
        }
        _ => Ok(()),
    }
}

fn broken<E: ToString>(format: &'static str) -> impl Fn(E) -> DecodeError {
    move |cause| DecodeError::Broken(format, cause.to_string().trim().into())
}
