use std::panic::catch_unwind;

use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

/// One seed a line, in which `\n`, `\r`, `\\` and `\xHH` are escapes, as for `printf %b`.
fn seeds(name: &str) -> Vec<Vec<u8>> {
    let unescape = |line: &str| {
        let (mut bytes, mut rest) = (Vec::new(), line.as_bytes());
        loop {
            let (byte, length) = match rest {
                [] => return bytes,
                [b'\\', b'n', ..] => (b'\n', 2),
                [b'\\', b'r', ..] => (b'\r', 2),
                [b'\\', b'\\', ..] => (b'\\', 2),
                [b'\\', b'x', ..] => (
                    u8::from_str_radix(str::from_utf8(&rest[2..4]).unwrap(), 16).unwrap(),
                    4,
                ),
                [byte, ..] => (*byte, 1),
            };
            bytes.push(byte);
            rest = &rest[length..];
        }
    };
    let path = format!(
        "{}/src/fuzzing/seeds/{name}.txt",
        env!("CARGO_MANIFEST_DIR")
    );
    std::fs::read_to_string(path)
        .unwrap()
        .lines()
        .map(unescape)
        .collect()
}

/// Replaces a few short stretches with nothing, a random byte, or a piece of any seed.
fn mutant(seeds: &[Vec<u8>], rng: &mut StdRng) -> Vec<u8> {
    let stretch = |bytes: &[u8], most: usize, rng: &mut StdRng| {
        let start = rng.random_range(0..=bytes.len());
        start..bytes.len().min(start + rng.random_range(0..=most))
    };
    let mut input = seeds.choose(rng).unwrap().clone();
    for _ in 0..rng.random_range(1..=3) {
        let donor = seeds.choose(rng).unwrap();
        let new = match rng.random_range(0..4) {
            0 => Vec::new(),
            1 => vec![rng.random()],
            _ => donor[stretch(donor, 12, rng)].to_vec(),
        };
        input.splice(stretch(&input, 3, rng), new);
    }
    input
}

fn check_seeds_and_mutants(name: &str, check: fn(&[u8]), mutants: usize) {
    let (seeds, mut rng) = (seeds(name), StdRng::seed_from_u64(288));
    let mutants = (0..mutants).map(|_| mutant(&seeds, &mut rng));
    for input in seeds.iter().cloned().chain(mutants) {
        assert!(
            catch_unwind(|| check(&input)).is_ok(),
            "on {}",
            input.escape_ascii()
        );
    }
}

#[test]
fn any_answer_body() {
    check_seeds_and_mutants("answer", super::answer, 5000);
}

#[test]
fn any_verify_request() {
    check_seeds_and_mutants("verify", super::verify, 1000);
}

#[test]
fn any_forwarding_header() {
    check_seeds_and_mutants("address", super::address, 5000);
}

#[test]
fn any_origin() {
    check_seeds_and_mutants("origin", super::origin, 5000);
}

#[test]
fn any_stored_record() {
    check_seeds_and_mutants("record", super::record, 5000);
}

#[test]
fn any_config() {
    check_seeds_and_mutants("config", super::config, 1000);
}
