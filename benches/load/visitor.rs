//! The requests of visitors and back ends. Each one checks its reply.

use std::io::Cursor;
use std::net::Ipv4Addr;
use std::sync::OnceLock;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use crate::client::{Client, between};
use test_support::{decode_data_url, fill};

#[derive(Clone, Copy, Debug)]
pub enum Site {
    Default,
    /// No route reveals an answer, so whoever wants to pass must be able to read the picture.
    Readable,
    ReadableWithWork,
}

impl Site {
    pub const ALL: [Self; 3] = [Self::Default, Self::Readable, Self::ReadableWithWork];

    pub fn config(self) -> String {
        let changes = match self {
            Self::Default => "",
            Self::Readable => "distortion = 'off'\nwork = 'off'",
            Self::ReadableWithWork => "distortion = 'off'",
        };
        format!(
            "[[site]]\nkey = '{self:?}'\nsecrets = '{}'\nhostnames = 'example.com'\n{changes}\n",
            self.secret()
        )
    }

    fn secret(self) -> String {
        format!("0x{:040}", 100 + self as u8)
    }
}

/// Every visitor is a new one, from the range that is set aside for benchmarks.
pub async fn challenge(client: &mut Client, site: Site) -> &[u8] {
    let [high, middle, low] = rand::random::<[u8; 3]>();
    client.visitor = Ipv4Addr::new(198, 18 + high % 2, middle, low);
    let request = format!(r#"{{"sitekey":"{site:?}"}}"#);
    client
        .post("/challenge", "text/plain", &request, "200")
        .await
}

pub async fn token(client: &mut Client, site: Site) -> String {
    between(&challenge(client, site).await[..100], r#""token":""#, '"').into()
}

/// Draws no picture. Its `cdata` makes the record as long as a puzzle's.
pub async fn leave_token(client: &mut Client) {
    let request = r#"{"method":"work","cdata":"twenty-two-characters_"}"#;
    client
        .post("/challenge", "text/plain", request, "200")
        .await;
}

pub async fn fail(client: &mut Client, token: &str) {
    let answer = format!(r#"{{"token":"{token}","solution":{{}}}}"#);
    client.post("/answer", "text/plain", &answer, "422").await;
}

/// Solves a challenge, and returns the id.
pub async fn pass(client: &mut Client, site: Site) -> String {
    let answer = solve(challenge(client, site).await);
    let reply = client.post("/answer", "text/plain", &answer, "200").await;
    between(reply, r#""verification_id":""#, '"').into()
}

pub async fn verify<'a>(client: &'a mut Client, site: Site, id: &str) -> &'a [u8] {
    let form = format!("secret={}&response={id}", site.secret());
    let content_type = "application/x-www-form-urlencoded";
    let verdict = client.post("/verify", content_type, &form, "200").await;
    assert!(verdict.starts_with(br#"{"success":true"#));
    verdict
}

/// Which of 16 × 16 points of a 160 px square have ink.
type Outline = [u16; 16];

fn outline(is_ink: impl Fn(usize, usize) -> bool) -> Outline {
    let row = |y| (0..16).fold(0, |bits, x| bits << 1 | u16::from(is_ink(5 + 10 * x, y)));
    std::array::from_fn(|y| row(5 + 10 * y))
}

/// Faster than the tests' solver, which would make the generator the bottleneck.
fn solve(challenge: &[u8]) -> String {
    static SYMBOLS: OnceLock<[Outline; 4]> = OnceLock::new();
    let symbols = SYMBOLS.get_or_init(|| {
        let strip = decode_data_url(&between(challenge, r#""candidates":""#, '"').into());
        let opacity = |x: usize, y: usize| strip[(x as u32, y as u32)][1];
        std::array::from_fn(|index| outline(|x, y| opacity(160 * index + x, y) > 128))
    });
    let is_ink = ink_of(between(
        challenge,
        r#""image":"data:image/png;base64,"#,
        '"',
    ));
    let blanks = between(challenge, r#""blanks":["#, ']').split(',');
    let blanks: Vec<usize> = blanks.map(|cell| cell.parse().unwrap()).collect();

    let mut grid = [0; 16];
    for cell in (0..16).filter(|cell| !blanks.contains(cell)) {
        let seen = outline(|x, y| is_ink(10 + 162 * (cell % 4) + x, 10 + 162 * (cell / 4) + y));
        let difference = |value: &u32| -> u32 {
            let rows = seen.iter().zip(symbols[*value as usize - 1]);
            rows.map(|(seen, known)| (seen ^ known).count_ones()).sum()
        };
        grid[cell] = (1..=4).min_by_key(difference).unwrap();
    }
    assert!(fill(&mut grid), "the clues contradict each other");
    let entry = |&cell: &usize| format!(r#""{cell}":{}"#, grid[cell]);
    format!(
        r#"{{"token":"{}","solution":{{{}}},"work":[0,0,0,0,0,0,0,0]}}"#,
        between(challenge, r#""token":""#, '"'),
        blanks.iter().map(entry).collect::<Vec<_>>().join(",")
    )
}

/// Looks pixels up in the packed rows of a palette PNG.
fn ink_of(base64: &str) -> impl Fn(usize, usize) -> bool {
    let png = Cursor::new(STANDARD.decode(base64).unwrap());
    let mut reader = png::Decoder::new(png).read_info().unwrap();
    let mut rows = vec![0; reader.output_buffer_size().unwrap()];
    let frame = reader.next_frame(&mut rows).unwrap();
    let palette = reader.info().palette.as_ref().unwrap().to_vec();
    let depth = frame.bit_depth as usize;
    move |x, y| {
        let byte = rows[y * frame.line_size + x * depth / 8];
        let index = byte << (x * depth % 8) >> (8 - depth);
        palette[3 * usize::from(index)] < 128
    }
}
