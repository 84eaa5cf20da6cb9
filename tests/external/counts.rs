//! Parts in memory and in files give the counts of a plain census.

use crate::program::Scratch;
use searchspace::puzzles::{Perestanovka, PermutationPuzzle, Rule, SlidingPuzzle};
use searchspace::*;
use std::fmt::Debug;

/// The least memory in which a census runs from disk: it then has one part open at a time.
fn least_memory<S: SearchSpace<State: Debug>>(census: &ExternalCensus<'_, S>) -> u64 {
    match census.clone().limits(Limits::new().memory(0)).run() {
        Err(ExternalError::TooLarge { needed, limit: 0, .. }) => needed as u64,
        other => panic!("{other:?}"),
    }
}

fn check<S: SearchSpace<State: Debug + Send + Sync> + Sync>(
    name: &str,
    space: &S,
    starts: &[S::State],
) {
    let expected = Census::new(space, starts.to_vec()).run();
    let census = ExternalCensus::new(space, starts.to_vec()).threads(2);
    let report = census.run().unwrap();
    assert_eq!(
        (report.counts(), report.max_depth()),
        (expected.counts(), expected.max_depth()),
        "{name}"
    );

    let scratch = Scratch::new(&format!("counts-{name}"));
    let census = census.disk(&scratch.0);
    let limit = 2 * least_memory(&census);
    let report = census.limits(Limits::new().memory(limit)).run().unwrap();
    assert_eq!(
        (report.counts(), report.max_depth()),
        (expected.counts(), expected.max_depth()),
        "{name}"
    );
    assert!(report.peak_bytes() <= limit, "{name}");
}

#[test]
fn permutation_puzzles() {
    for len in [1, 2, 5, 7] {
        let pancakes = PermutationPuzzle::pancakes(len).unwrap();
        check(&format!("pancakes-{len}"), &pancakes, &[pancakes.start()]);
    }
    // The first is directed, and reaches only the even rows. The second start is odd.
    let game = Perestanovka::new(8, Rule::Forward).unwrap();
    let game: &PermutationPuzzle = game.as_ref();
    check("even", game, &[game.start()]);
    check("both", game, &[game.start(), game.parse_row("21345678").unwrap(), game.start()]);
    check("none", game, &[]);
    // A few states in many blocks, so that sections skip far ahead.
    let sparse = PermutationPuzzle::parse(
        "abcdefghijkl",
        [("turn", "(5 6 7 8 9 10 11)"), ("swap", "(0 1)")],
    );
    let sparse = sparse.unwrap();
    check("sparse", &sparse, &[sparse.start()]);
}

#[test]
fn the_memory_that_a_refusal_names_is_just_enough() {
    let scratch = Scratch::new("just-enough");
    let pancakes = PermutationPuzzle::pancakes(7).unwrap();
    let in_memory = ExternalCensus::new(&pancakes, [pancakes.start()]);
    for census in [in_memory.clone().disk(&scratch.0), in_memory] {
        let least = least_memory(&census);
        let within = |bytes| census.clone().limits(Limits::new().memory(bytes)).run();
        assert!(matches!(within(least - 1), Err(ExternalError::TooLarge { .. })));
        assert_eq!(within(least).unwrap().total(), 5040);
    }
}

#[test]
fn a_sliding_board() {
    let puzzle = SlidingPuzzle::new(3, 2).unwrap();
    check("board", &puzzle, &[puzzle.solved()]);
}

#[test]
#[ignore = "slow"]
fn puzzles_whose_parts_fix_a_sign() {
    let game = Perestanovka::new(11, Rule::Forward).unwrap();
    check("eleven", game.as_ref(), &[game.start()]);
    let puzzle = SlidingPuzzle::new(5, 2).unwrap();
    check("five-by-two", &puzzle, &[puzzle.solved()]);
}

#[test]
fn a_census_that_could_never_end_is_refused_with_the_reason() {
    let scratch = Scratch::new("refused");
    let repeated = PermutationPuzzle::parse("aabb", [("turn", "1 2 3 0")]).unwrap();
    let long = PermutationPuzzle::pancakes(21).unwrap();
    let cases =
        [(&long, long.start(), "limit the depth"), (&long, repeated.start(), "another puzzle")];
    for (puzzle, start, reason) in cases {
        let error =
            ExternalCensus::new(puzzle, [start]).disk(scratch.0.join("new")).run().unwrap_err();
        assert!(
            matches!(error, ExternalError::Unsupported { .. })
                && error.to_string().contains(reason),
            "{error}"
        );
    }
    let vast = PermutationPuzzle::pancakes(20).unwrap();
    for census in [ExternalCensus::new(&vast, [vast.start()])]
        .map(|census| [census.clone().disk(scratch.0.join("new")), census])
        .concat()
    {
        assert!(matches!(
            census.run(),
            Err(ExternalError::TooLarge { .. } | ExternalError::Unsupported { .. })
        ));
    }
    assert!(!scratch.0.join("new").exists());
}

#[test]
#[cfg(feature = "twisty")]
fn twisty_puzzles() {
    // Twists as modes, and then a second orbit as well.
    let cubes = [("twists", 2, &["U", "R"][..]), ("orbits", 3, &["U2", "R2", "F2"])];
    for (name, size, moves) in cubes {
        let cube = searchspace::puzzles::TwistyBuilder::cube(size).unwrap();
        let cube = cube.only_moves(moves.iter().copied()).build().unwrap();
        check(name, &cube, &[cube.goal()]);
    }
}
