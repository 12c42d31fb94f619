//! What a visitor is asked to do. A task is sent to them whole, so it never holds the answer.

use std::sync::LazyLock;

use base64::Engine;
use base64::engine::general_purpose::PAD;
use base64::engine::simd::Simd;
use serde::Serialize;
use serde_json::value::RawValue;
use utoipa::ToSchema;

use crate::puzzle::Board;
use crate::render::Picture;

#[derive(Serialize, ToSchema)]
#[serde(tag = "kind", rename_all = "lowercase")]
#[schema(as = TaskReply)]
pub enum Task {
    Work {
        /// Seconds. An earlier answer is a wrong one. It is 0 for a silent challenge.
        wait: u32,
    },
    Test,
    // Untagged, because the flattened `Board` writes `kind`. Serde needs such a variant to be last.
    #[serde(untagged)]
    Puzzle(DrawnPuzzle),
}

#[derive(Serialize, ToSchema)]
pub struct DrawnPuzzle {
    #[serde(flatten)]
    pub board: Board,
    pub monochrome: bool,
    /// A 666×666 PNG, as a data URL.
    #[schema(value_type = String)]
    pub image: DataUrl,
    /// For a sudoku, the symbols in the order of their values: a PNG strip of 160 px squares, as a data URL.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[schema(value_type = String, required = false)]
    pub candidates: Option<DataUrl>,
}

impl DrawnPuzzle {
    pub fn new(board: Board, picture: Picture) -> Self {
        Self {
            board,
            monochrome: picture.monochrome,
            image: DataUrl::of_png(&picture.png),
            candidates: picture.strip.as_deref().map(DataUrl::of_png),
        }
    }
}

/// Held as JSON, quotes and all, because serde would search it byte by byte for something to escape.
#[derive(Serialize)]
pub struct DataUrl(Box<RawValue>);

impl DataUrl {
    pub fn as_str(&self) -> &str {
        self.0.get().trim_matches('"')
    }

    fn of_png(png: &[u8]) -> Self {
        static BASE64: LazyLock<Simd> = LazyLock::new(|| Simd::standard(PAD));
        const START: &str = "\"data:image/png;base64,";
        let mut json = String::with_capacity(START.len() + png.len().div_ceil(3) * 4 + 1);
        json.push_str(START);
        BASE64.encode_string(png, &mut json);
        json.push('"');
        Self(RawValue::from_string(json).expect("base64 needs no escapes"))
    }
}
