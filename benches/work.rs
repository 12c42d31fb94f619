//! What one try of the proof of work costs in native code, on one lane of one core:
//! `cargo bench --bench work`
//!
//! The solver is written as an attacker would write it, with nothing but the two compressions in
//! its loop, because a general PBKDF2 would flatter the limits.

use std::hint::black_box;
use std::num::NonZeroU32;
use std::time::Instant;

use ring::pbkdf2::{self, PBKDF2_HMAC_SHA256};
use sha2::block_api::compress256;
use sha2::{Digest, Sha256};

const ITERATIONS: u32 = 1000;
const SEED: &[u8] = b"9c1f5be0a7d34c68b2e9f01d6a4c7e35";

fn general(salt: &[u8]) -> u32 {
    let mut key = [0; 4];
    let iterations = NonZeroU32::new(ITERATIONS).unwrap();
    pbkdf2::derive(PBKDF2_HMAC_SHA256, iterations, salt, SEED, &mut key);
    u32::from_be_bytes(key)
}

fn specialised(salt: &[u8]) -> u32 {
    let padded =
        |pad: u8| std::array::from_fn::<u8, 64, _>(|index| SEED.get(index).unwrap_or(&0) ^ pad);
    // SHA-256 starts from the fractions of the first primes' square roots.
    let start = [2f64, 3., 5., 7., 11., 13., 17., 19.]
        .map(|prime| (prime.sqrt().fract() * 2f64.powi(32)) as u32);
    let [inner, outer] = [0x36, 0x5c].map(|pad| {
        let mut state = start;
        compress256(&mut state, &[padded(pad)]);
        state
    });
    let mut block = [0; 64];
    block[..32].copy_from_slice(&Sha256::digest(
        [&padded(0x36), salt, &[0, 0, 0, 1]].concat(),
    ));
    (block[32], block[62]) = (0x80, 3);
    let mut hash = |mut state: [u32; 8]| {
        compress256(&mut state, &[block]);
        for (bytes, word) in block.chunks_exact_mut(4).zip(state) {
            bytes.copy_from_slice(&word.to_be_bytes());
        }
        state[0]
    };
    (1..ITERATIONS).fold(hash(outer), |sum, _| {
        hash(inner);
        sum ^ hash(outer)
    })
}

fn main() {
    assert_eq!(specialised(b"0:0"), general(b"0:0"));
    for (name, solver) in [
        ("the server's PBKDF2", general as fn(&[u8]) -> u32),
        ("a specialised solver", specialised),
    ] {
        let round = |_| {
            let start = Instant::now();
            for number in 0..100 {
                black_box(solver(format!("0:{number}").as_bytes()));
            }
            100.0 / start.elapsed().as_secs_f64()
        };
        println!(
            "{name}: {:.0} tries a second",
            (0..100).map(round).fold(0.0, f64::max)
        );
    }
}
