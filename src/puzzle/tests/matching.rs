use super::{assert_even, rng, tally};
use crate::puzzle::kinds::matching::SPLITS;
use crate::puzzle::{Answer, Kind, Puzzle};

fn draws(count: usize) -> impl Iterator<Item = Puzzle> {
    let mut rng = rng();
    (0..count).map(move |_| Kind::Match.generate(0, &mut rng))
}

fn sample(puzzle: &Puzzle) -> u8 {
    puzzle.clues[0]
}

fn tiles_with(puzzle: &Puzzle, symbol: u8) -> Vec<u64> {
    (0..12)
        .filter(|&tile| puzzle.clues[1 + tile as usize] == symbol)
        .collect()
}

fn subsets(size: usize) -> usize {
    (0..1u16 << 12)
        .filter(|set| set.count_ones() as usize == size)
        .count()
}

#[test]
fn the_answer_is_every_tile_like_the_sample() {
    for puzzle in draws(500) {
        assert_eq!(puzzle.clues.len(), 1 + 12);
        assert!(
            puzzle
                .clues
                .iter()
                .all(|&symbol| (1..=Kind::Match.spec().symbols).contains(&symbol.into()))
        );
        assert_eq!(
            Answer::from_tiles(tiles_with(&puzzle, sample(&puzzle))),
            Some(puzzle.answer)
        );
    }
}

#[test]
fn the_best_blind_guess_passes_1_in_352() {
    let groups = SPLITS.as_flattened();
    let shares = tally(groups.iter().copied());
    let odds = shares
        .iter()
        .map(|(&size, &share)| subsets(size) * groups.len() / share);
    assert_eq!(odds.min(), Some(352));

    // That holds if the generator keeps those shares, and spreads evenly within each size.
    let answers: Vec<_> = draws(50_000)
        .map(|puzzle| tiles_with(&puzzle, sample(&puzzle)))
        .collect();
    assert_eq!(tally(answers.iter().map(Vec::len)).len(), 3);
    for (size, share) in shares {
        let of_size = || answers.iter().filter(|answer| answer.len() == size);
        let seen = of_size().count() as f64 / answers.len() as f64;
        assert!(
            (seen - share as f64 / groups.len() as f64).abs() < 0.01,
            "{size} tiles: {seen}"
        );
        assert_even(of_size(), subsets(size));
    }
}

/// A bot that sorts the tiles perfectly, but ignores the sample, does no better than chance.
#[test]
fn neither_size_nor_place_nor_symbol_marks_the_right_group() {
    let ranks = draws(8_000).map(|puzzle| {
        let rank = |key: fn(&[u64]) -> u64| {
            let mut symbols = [1, 2, 3, 4];
            symbols.sort_by_key(|&symbol| key(&tiles_with(&puzzle, symbol)));
            symbols.iter().position(|&symbol| symbol == sample(&puzzle))
        };
        (
            rank(|tiles| tiles.len() as u64),
            rank(|tiles| tiles[0]),
            sample(&puzzle),
        )
    });
    let ranks: Vec<_> = ranks.collect();
    assert_even(ranks.iter().map(|rank| rank.0), 4);
    assert_even(ranks.iter().map(|rank| rank.1), 4);
    assert_even(ranks.iter().map(|rank| rank.2), 4);
}
