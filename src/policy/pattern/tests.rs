use rand::rngs::StdRng;
use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};

use super::Pattern;

const PIECES: &str = r"a a b k K s é É я . | | | | ( ( ) ) ) (?: (?<n>
    (?i)k (?i)(?: (?i)[^s] (?i)é (?i)() (?-i)s (?i: (?s). (?m)^ (?x)a (?u)\w (?-u).
    * + ? *? {2} {1,} {0,2} ^ $ \A \z \b \B \< \> \b{end-half} \w \W \d \D \s \S \xE9 \x{44f} \. \- - 1
    [a-k] [^a] [^é] [а-яs] [\x80-\xFF] [^\x00-\x7F] [\w-] [^\W1] [[:upper:]] [[:^alpha:]] [Z-a] []a]";
/// By Unicode's tables, the last four are a `k`, an `s`, a digit and a space.
const LETTERS: &str = "aaabbAkKsS1 -._éÉяЯ\u{fffd}\u{212a}\u{17f}\u{663}\u{a0}";

#[test]
fn patterns_match_as_in_regex_lite() {
    let rng = &mut StdRng::seed_from_u64(1);
    let pieces = Vec::from_iter(PIECES.split_whitespace());
    let letters = Vec::from_iter(LETTERS.chars());
    let mut outcomes = [0; 2];
    for _ in 0..6000 {
        let text =
            String::from_iter((0..rng.random_range(0..9)).map(|_| *pieces.choose(rng).unwrap()));
        let Ok(reference) = regex_lite::Regex::new(&text) else {
            continue;
        };
        let pattern = Pattern::new(&text).unwrap_or_else(|error| panic!("{text} {error}"));
        for _ in 0..20 {
            let value =
                String::from_iter((0..rng.random_range(0..5)).flat_map(|_| letters.choose(rng)));
            let expected = reference.is_match(&value);
            assert_eq!(pattern.is_match(&value), expected, "{text} in {value:?}");
            outcomes[usize::from(expected)] += 1;
        }
    }
    assert!(outcomes.iter().all(|&count| count > 10_000), "{outcomes:?}");
}

#[test]
fn each_of_thousands_of_groups_matches() {
    let groups = Vec::from_iter((0..3000).map(|number| format!("({number}bot/)")));
    let pattern = Pattern::new(&format!(r"(?i)\b(?:{})", groups.join("|"))).unwrap();
    for number in (0..6000).step_by(7) {
        assert_eq!(pattern.is_match(&format!("a {number}Bot/1")), number < 3000);
    }
}

#[test]
fn an_oversized_pattern_is_refused_and_not_quoted() {
    for text in ["hunter2".repeat(100_000), "(hunter2{5000}){5000}".into()] {
        let problem = Pattern::new(&text).err().unwrap();
        assert!(problem.starts_with("is too large") && !problem.contains("hunter2"));
    }
}
