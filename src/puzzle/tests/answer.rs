use super::{super::Answer, tally};

#[test]
fn order_does_not_matter() {
    assert_eq!(
        Answer::from_cells([(35, 6), (0, 1)]).unwrap(),
        Answer::from_cells([(0, 1), (35, 6)]).unwrap()
    );
    assert_eq!(
        Answer::from_tiles([11, 0]).unwrap(),
        Answer::from_tiles([0, 11]).unwrap()
    );
}

#[test]
fn different_answers_never_pack_alike() {
    let moves = || (0..36).flat_map(|cell| (1..=6).map(move |value| (cell, value)));
    let singles = moves().map(|one| Answer::from_cells([one]));
    let pairs = moves().flat_map(|a| {
        moves()
            .filter(move |b| a.0 < b.0)
            .map(move |b| Answer::from_cells([a, b]))
    });
    let picks =
        (1..1 << 12).map(|set| Answer::from_tiles((0..12).filter(|tile| set >> tile & 1 == 1)));
    let packed = singles
        .chain(pairs)
        .chain(picks)
        .map(|answer| answer.unwrap().to_bytes());
    assert!(tally(packed).values().all(|&count| count == 1));
}

#[test]
fn what_no_puzzle_asks_for_is_no_answer() {
    let cells: [&[(u64, u64)]; 8] = [
        &[],
        &[(36, 1)],
        &[(0, 0)],
        &[(0, 7)],
        &[(u64::MAX, 1)],
        &[(0, u64::MAX)],
        &[(3, 1), (3, 2)],
        &[(3, 1), (3, 1)],
    ];
    for cells in cells {
        assert!(
            Answer::from_cells(cells.iter().copied()).is_none(),
            "{cells:?}"
        );
    }
    for tiles in [&[][..], &[127], &[u64::MAX], &[4, 4]] {
        assert!(
            Answer::from_tiles(tiles.iter().copied()).is_none(),
            "{tiles:?}"
        );
    }
}

#[test]
fn an_answer_survives_the_store_and_stays_out_of_logs() {
    let answer = Answer::from_cells([(1, 3), (35, 6)]).unwrap();
    assert_eq!(Answer::from_bytes(answer.to_bytes()), answer);
    assert_ne!(Answer::from_cells([(1, 3), (35, 5)]).unwrap(), answer);
    assert_eq!(format!("{answer:?}"), "Answer(..)");
}
