use super::{
    super::practice::{Level, Practice, Size},
    Rules, first_seen_first, rng, tally,
};

/// Time for this many steps.
fn steps(mut left: usize) -> impl FnMut() -> bool {
    move || {
        left = left.saturating_sub(1);
        left > 0
    }
}

fn count(practice: &Practice) -> usize {
    practice.clues().iter().filter(|&&value| value != 0).count()
}

#[track_caller]
fn assert_one_solution(practice: &Practice) {
    let rules = Rules::new(practice.box_shape());
    assert!(rules.is_solved(practice.solution()));
    assert_eq!(rules.solutions(practice.clues()), [practice.solution()]);
}

#[test]
fn every_size_and_level_has_its_clues_and_one_solution() {
    let mut rng = rng();
    for (size, clues) in
        Size::ALL
            .into_iter()
            .zip([[10, 8, 6, 4], [20, 16, 13, 10], [36, 30, 26, 22]])
    {
        for (level, clues) in Level::ALL.into_iter().zip(clues) {
            for _ in 0..if size == Size::Nine { 2 } else { 10 } {
                let practice = Practice::generate(size, level, &mut rng, steps(50_000));
                assert_eq!(count(&practice), clues, "{size:?} {level:?}");
                assert_one_solution(&practice);
            }
        }
    }
}

#[test]
fn easy_and_medium_need_only_singles() {
    let mut rng = rng();
    for size in Size::ALL {
        for level in [Level::Easy, Level::Medium].repeat(10) {
            let practice = Practice::generate(size, level, &mut rng, steps(50_000));
            let solved = Rules::new(practice.box_shape()).fill_singles(practice.clues().to_vec());
            assert_eq!(solved, practice.solution());
        }
    }
}

#[test]
fn running_out_of_time_leaves_a_sound_puzzle_with_more_clues() {
    for (budget, clues) in [(0, 81..=81), (20, 60..=70), (100, 23..=28)] {
        let practice = Practice::generate(Size::Nine, Level::Expert, &mut rng(), steps(budget));
        assert!(
            clues.contains(&count(&practice)),
            "{} clues",
            count(&practice)
        );
        assert_one_solution(&practice);
    }
}

#[test]
fn every_4x4_pattern_comes_up() {
    let mut rng = rng();
    let grids = (0..500).map(|_| Practice::generate(Size::Four, Level::Easy, &mut rng, steps(0)));
    assert_eq!(
        tally(grids.map(|grid| first_seen_first(grid.solution().to_vec()))).len(),
        12
    );
}

/// No relabelling, rearranging or transposing changes how many rectangles `a b / b a` a grid has.
#[test]
fn grids_are_not_one_grid_in_disguise() {
    let pairs = || (0..9).flat_map(|a| (0..a).map(move |b| (a, b)));
    let mut rng = rng();
    let rectangles = (0..100).map(|_| {
        let practice = Practice::generate(Size::Nine, Level::Easy, &mut rng, steps(0));
        let at = |row: usize, column: usize| practice.solution()[row * 9 + column];
        let corners = pairs().flat_map(|rows| pairs().map(move |columns| (rows, columns)));
        corners
            .filter(|&((r, s), (c, d))| at(r, c) == at(s, d) && at(r, d) == at(s, c))
            .count()
    });
    assert!(tally(rectangles).len() >= 12);
}
