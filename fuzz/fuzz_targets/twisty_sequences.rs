//! Sequences of moves on a cube that also has the moves of Square-1, Megaminx and Clock.
#![no_main]

use searchspace::puzzles::{TwistyBuilder, TwistyPuzzle};
use std::sync::LazyLock;

static CUBE: LazyLock<TwistyPuzzle> = LazyLock::new(|| {
    let names = ["U_SQ_", "D_SQ_", "_SLASH_", "R_PLUSPLUS_", "UR_PLUS_"];
    let moves = names.into_iter().zip(["U", "D", "R2", "R U", "F"]);
    let add = |cube: TwistyBuilder, (name, sequence)| cube.derived_move(name, sequence).unwrap();
    moves.fold(TwistyBuilder::cube(2).unwrap(), add).build().unwrap()
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Ok(state) = CUBE.parse_sequence(text) else { return };
    assert_eq!(CUBE.is_solvable(&state), Some(true));
    // One more bracket may pass the limit on nesting.
    if text.matches(['(', '[']).count() < 64 {
        // The line breaks end any comment.
        assert_eq!(CUBE.parse_sequence(&format!("{text}\n(\n{text}\n)'")), Ok(CUBE.goal()));
    }
});
