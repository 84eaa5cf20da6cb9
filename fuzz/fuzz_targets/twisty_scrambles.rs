//! Scramble files, patterns and targets. The first byte picks a sample, and the rest edits it.
#![no_main]

#[path = "twisty/samples.rs"]
mod samples;

use searchspace::puzzles::{TwistyBuilder, TwistyPuzzle};
use searchspace::{Ranking, SearchSpace};
use std::sync::LazyLock;

static PUZZLES: LazyLock<[TwistyPuzzle; 2]> = LazyLock::new(|| {
    // The second has a modulus with a divisor, as the sample of a pattern has.
    [samples::TWS, &samples::TWS.replace("Set A 4 3", "Set A 4 4")]
        .map(|text| TwistyBuilder::from_tws(text).unwrap().build().unwrap())
});

fn read_all(puzzle: &TwistyPuzzle, text: &str) {
    let ranking = puzzle.ranking().unwrap();
    let with_settings =
        puzzle.parse_scrambles_with_settings(text).map(|read| read.map(|it| it.state));
    for scramble in puzzle.parse_scrambles(text).chain(with_settings).chain([Ok(puzzle.goal())]) {
        match scramble {
            Ok(state) => {
                assert_eq!(ranking.unrank(ranking.rank(&state)), state);
                samples::assert_reads_back(puzzle, &state);
                let is_ruled_out = puzzle.is_solvable(&state) == Some(false);
                puzzle.successors(&state, |_, next| {
                    assert_eq!(puzzle.is_solvable(&next) == Some(false), is_ruled_out);
                });
            }
            Err(error) => assert!(error.line().is_some(), "{error}"),
        }
    }
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [choice, edits @ ..] = data else { return };
    let all = [samples::SCRAMBLES, samples::TARGET, samples::TARGETS, samples::PATTERN];
    let text = samples::edited(all[usize::from(choice % 4)], edits);
    let puzzle = &PUZZLES[usize::from(choice / 4 % 2)];
    read_all(puzzle, &text);
    let steps = puzzle.with_targets(&text);
    let only_goal = steps.as_deref().ok().filter(|all| all.len() == 1).map(|all| all[0].goal());
    assert_eq!(puzzle.with_target(&text).ok().map(|step| step.goal()), only_goal);
    for step in steps.iter().flatten() {
        read_all(step, &text);
        read_all(step, samples::SCRAMBLES);
    }
});
