//! Makes a strip of squares from the characters of a font.

use ab_glyph::{Font, FontRef, OutlinedGlyph};
use image::{GrayImage, Luma};

use crate::render::sizes::SQUARE;

#[derive(Debug, thiserror::Error)]
pub enum TypesetError {
    #[error("it is not a TrueType or OpenType font")]
    NotAFont,
    #[error("it has no outline for {0:?} (U+{code:04X})", code = u32::from(*.0))]
    Missing(char),
}

/// The coverage of each character, centred in its square. All are set at one size, at which the
/// largest is `extent` pixels wide or high.
pub fn typeset(font: &[u8], text: &[char], extent: f32) -> Result<GrayImage, TypesetError> {
    const TRIAL_SIZE: f32 = 1000.0;
    let font = FontRef::try_from_slice(font).map_err(|_| TypesetError::NotAFont)?;
    let outlines = |size: f32| -> Result<Vec<OutlinedGlyph>, TypesetError> {
        let outline = |&character: &char| {
            Some(font.glyph_id(character))
                .filter(|id| id.0 != 0)
                .and_then(|id| font.outline_glyph(id.with_scale(size)))
                .ok_or(TypesetError::Missing(character))
        };
        text.iter().map(outline).collect()
    };
    let largest = outlines(TRIAL_SIZE)?
        .iter()
        .map(|outline| {
            outline
                .px_bounds()
                .width()
                .max(outline.px_bounds().height())
        })
        .fold(1.0, f32::max);

    let side = SQUARE as u32;
    let mut strip = GrayImage::new(side * text.len() as u32, side);
    for (outline, place) in outlines(TRIAL_SIZE * extent / largest)?.iter().zip(0..) {
        let bounds = outline.px_bounds();
        let inset = |length: f32| side.saturating_sub(length as u32) / 2;
        let (left, top) = (place * side + inset(bounds.width()), inset(bounds.height()));
        outline.draw(|x, y, coverage| {
            if let Some(pixel) = strip.get_pixel_mut_checked(left + x, top + y) {
                *pixel = Luma([(coverage * 255.0).round() as u8]);
            }
        });
    }
    Ok(strip)
}
