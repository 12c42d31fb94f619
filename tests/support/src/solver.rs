//! Solves an undistorted 4×4 as a person does: read the clues, then apply the rules.

use base64::Engine;
use serde_json::{Map, Value, json};

pub fn decode_data_url(url: &Value) -> image::GrayAlphaImage {
    let base64 = url
        .as_str()
        .unwrap()
        .strip_prefix("data:image/png;base64,")
        .unwrap();
    let png = base64::engine::general_purpose::STANDARD
        .decode(base64)
        .unwrap();
    // The first channel stands for the brightness: `into_luma_alpha8` takes 0.2 s in a debug build.
    let picture = image::load_from_memory(&png).unwrap();
    let (channels, has_alpha) = (picture.color().channel_count(), picture.has_alpha());
    let pixels = picture.as_bytes().chunks(channels.into());
    let pixels = pixels.flat_map(|pixel| {
        [
            pixel[0],
            if has_alpha {
                pixel[pixel.len() - 1]
            } else {
                255
            },
        ]
    });
    image::GrayAlphaImage::from_vec(picture.width(), picture.height(), pixels.collect()).unwrap()
}

pub fn right_answer(challenge: &Value) -> Value {
    let (picture, strip) = (
        decode_data_url(&challenge["image"]),
        decode_data_url(&challenge["candidates"]),
    );
    let blanks: Vec<u32> = serde_json::from_value(challenge["blanks"].clone()).unwrap();
    let is_ink = |pixel: &image::LumaA<u8>| pixel[0] < 128 && pixel[1] > 128;
    let read = |cell: u32| {
        let (left, top) = (10 + 162 * (cell % 4), 10 + 162 * (cell / 4));
        let points = || (0..40 * 40).map(|point| (point % 40 * 4, point / 40 * 4));
        let differs = |value: u32, (x, y)| {
            is_ink(&picture[(left + x, top + y)]) != is_ink(&strip[(160 * (value - 1) + x, y)])
        };
        (1..=4)
            .min_by_key(|&value| points().filter(|&point| differs(value, point)).count())
            .unwrap()
    };
    let mut grid: Vec<u32> = (0..16)
        .map(|cell| {
            if blanks.contains(&cell) {
                0
            } else {
                read(cell)
            }
        })
        .collect();
    assert!(fill(&mut grid), "the clues contradict each other");
    let solution: Map<_, _> = blanks
        .iter()
        .map(|&cell| (cell.to_string(), grid[cell as usize].into()))
        .collect();
    json!({ "token": challenge["token"], "solution": solution, "work": null })
}

/// Completes a grid whose blanks are 0. Returns whether that is possible.
pub fn fill(grid: &mut [u32]) -> bool {
    let Some(cell) = grid.iter().position(|&value| value == 0) else {
        return true;
    };
    let groups = |cell: usize| [cell / 4, cell % 4, cell / 8 * 2 + cell % 4 / 2];
    let is_peer = |other: usize| groups(cell).iter().zip(groups(other)).any(|(a, b)| *a == b);
    for value in 1..=4 {
        if (0..16).all(|other| !is_peer(other) || grid[other] != value) {
            grid[cell] = value;
            if fill(grid) {
                return true;
            }
            grid[cell] = 0;
        }
    }
    false
}

/// A challenge's proof of work, to a tenth of a second. A second is 5,300 tries of 1,000 iterations.
pub fn seconds_of_work(challenge: &Value) -> f64 {
    let factor = |name| challenge["work"][name].as_f64().unwrap();
    (factor("parts") * factor("difficulty") * factor("iterations") / 530_000.0).round() / 10.0
}
