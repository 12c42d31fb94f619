//! Tells a secret that somebody typed without thought from a random one.

/// What a guesser tries first. Each also counts backwards.
const COMMON: [&[u8]; 5] = [
    b"01234567890",
    b"abcdefghijklmnopqrstuvwxyz",
    b"qwertyuiopasdfghjklzxcvbnm",
    b"password passphrase secret token changeme admin example",
    b"sudoku-captcha console",
];
/// Of 20 random characters, which is the shortest secret allowed, nearly all are unpredictable.
const MIN_UNPREDICTABLE: usize = 13;

/// A character is predictable if it and the two before it are all the same, are part of something
/// common, or came earlier in the text.
pub fn is_guessable(text: &str) -> bool {
    let text = text.to_ascii_lowercase().into_bytes();
    let holds = |known: &[u8], three: [u8; 3]| known.windows(3).any(|window| window == three);
    let is_predictable = |&at: &usize| {
        let (a, b, c) = (text[at - 2], text[at - 1], text[at]);
        let is_in = |common: &&[u8]| holds(common, [a, b, c]) || holds(common, [c, b, a]);
        (a == b && b == c) || COMMON.iter().any(is_in) || holds(&text[..at], [a, b, c])
    };
    text.len() - (2..text.len()).filter(is_predictable).count() < MIN_UNPREDICTABLE
}

#[cfg(test)]
mod tests {
    use rand::SeedableRng;
    use rand::rngs::StdRng;
    use rand::seq::IndexedRandom;

    use super::*;

    #[test]
    fn repeats_runs_and_stock_words_are_guessable() {
        for text in [
            "aaaaaaaaaaaaaaaaaaaa",
            "aaaaabbbbbcccccddddd",
            "abababababababababababababababab",
            "12345678901234567890",
            "98765432109876543210",
            "ABCDEFGHIJKLMNOPQRSTUVWXYZ",
            "qwertyuiopasdfghjklz",
            "hunter2hunter2hunter2",
            "Password123456789012!",
            "changeme-changeme-1234",
            "sudoku-captcha-console-token",
            "0x0000000000000000000000000000000000000007",
        ] {
            assert!(is_guessable(text), "{text}");
        }
    }

    #[test]
    fn what_generators_make_is_not() {
        let rng = &mut StdRng::seed_from_u64(1);
        let printable = Vec::from_iter('!'..='~');
        let (hex, lower) = (
            Vec::from_iter(('0'..='9').chain('a'..='f')),
            Vec::from_iter('a'..='z'),
        );
        for (alphabet, length) in [(&hex, 40), (&hex, 20), (&lower, 20), (&printable, 20)] {
            for _ in 0..500 {
                let text = String::from_iter((0..length).flat_map(|_| alphabet.choose(rng)));
                assert!(!is_guessable(&text), "{text}");
            }
        }
        assert!(!is_guessable("Gravel-Onion-Mustang7"));
    }
}
