//! The notation and the letters of the built-in cubes, and the notation of the megaminx. The text is
//! read as a sequence and as letters, and its bytes as stickers to swap on a solved cube.
#![no_main]

use searchspace::puzzles::{TwistyBuilder, TwistyPuzzle};
use std::sync::LazyLock;

static CUBES: LazyLock<Vec<TwistyPuzzle>> = LazyLock::new(|| {
    (2..=5).map(|layers| TwistyBuilder::cube(layers).unwrap().build().unwrap()).collect()
});
static MEGAMINX: LazyLock<TwistyPuzzle> =
    LazyLock::new(|| TwistyBuilder::megaminx().build().unwrap());

/// Letters that are accepted are a position that can be solved, and that reads back.
fn check_letters(cube: &TwistyPuzzle, letters: &str) {
    let Ok(state) = cube.parse_stickers(letters) else { return };
    assert_ne!(cube.is_solvable(&state), Some(false));
    assert_eq!(cube.parse_stickers(&cube.format_stickers(&state).unwrap()), Ok(state));
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(state) = MEGAMINX.parse_sequence(text) {
        assert_eq!(MEGAMINX.is_solvable(&state), Some(true));
    }
    for cube in &*CUBES {
        check_letters(cube, text);
        let mut letters = Vec::from_iter(cube.stickers_after("").unwrap().chars());
        let len = letters.len();
        for pair in text.as_bytes().chunks_exact(2).take(6) {
            letters.swap(usize::from(pair[0]) % len, usize::from(pair[1]) % len);
        }
        check_letters(cube, &String::from_iter(letters));

        let Ok(state) = cube.parse_sequence(text) else { continue };
        assert_ne!(cube.is_solvable(&state), Some(false));
        let seen = cube.parse_stickers(&cube.stickers_after(text).unwrap()).unwrap();
        assert!(cube.orientations(&state).contains(&seen));
    }
});
