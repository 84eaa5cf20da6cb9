//! Scramble files, patterns and targets. The first byte picks a sample, and the rest edits it.
#![no_main]

#[path = "twisty/samples.rs"]
mod samples;

use searchspace::puzzles::{TwistyBuilder, TwistyPuzzle};
use searchspace::{Ranking, SearchSpace};
use std::sync::LazyLock;

static PUZZLE: LazyLock<TwistyPuzzle> =
    LazyLock::new(|| TwistyBuilder::from_tws(samples::TWS).unwrap().build().unwrap());

fn read_all(puzzle: &TwistyPuzzle, text: &str) {
    let ranking = puzzle.ranking().unwrap();
    let with_settings =
        puzzle.parse_scrambles_with_settings(text).map(|read| read.map(|it| it.state));
    for scramble in puzzle.parse_scrambles(text).chain(with_settings).chain([Ok(puzzle.goal())]) {
        match scramble {
            Ok(state) => {
                assert_eq!(ranking.unrank(ranking.rank(&state)), state);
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
    let sample = [samples::SCRAMBLES, samples::TARGET, samples::PATTERN][usize::from(choice % 3)];
    let text = samples::edited(sample, edits);
    read_all(&PUZZLE, &text);
    if let Ok(step) = PUZZLE.with_target(&text) {
        read_all(&step, &text);
        read_all(&step, samples::SCRAMBLES);
    }
});
