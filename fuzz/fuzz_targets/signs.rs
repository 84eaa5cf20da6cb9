//! Rows of signs. The text before the first NUL is a start row, and the rest a target; the pieces
//! between NULs are also taken as signs, one each.
#![no_main]

use searchspace::SearchSpace;
use searchspace::puzzles::{Perestanovka, PermutationPuzzle, Rule};

const NO_MOVES: [(&str, [usize; 0]); 0] = [];

/// Every rotation of the start row, both ways round, reads back from its text.
fn assert_round_trips(puzzle: &PermutationPuzzle) {
    let mut signs = puzzle.start().signs().to_vec();
    for _ in 0..2 {
        for _ in 0..signs.len().min(6) {
            let row = puzzle.row(&signs).unwrap();
            let text = puzzle.format(&row);
            assert_eq!(puzzle.parse_row(&text), Ok(row), "{text:?}");
            signs.rotate_left(1);
        }
        signs.reverse();
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Ok(puzzle) = PermutationPuzzle::new(text.split('\0'), NO_MOVES) {
        assert_round_trips(&puzzle);
    }
    let (start, target) = text.split_once('\0').unwrap_or((text, text));
    let Ok(puzzle) = PermutationPuzzle::parse(start, [("", ""); 0]) else { return };
    assert_eq!(puzzle.parse_row(start), Ok(puzzle.start()));
    assert_round_trips(&puzzle);
    match puzzle.parse_row(target) {
        Ok(row) => assert_eq!(puzzle.row(row.signs()), Ok(row)),
        Err(error) => assert!(!error.to_string().contains('\n')),
    }
    if let Ok(game) = Perestanovka::parse(start, Rule::Forward) {
        game.successors(&game.start(), |step, row| {
            if step.place() < 4 {
                assert_eq!(game.parse_row(&game.format(&row)), Ok(row));
            }
        });
    }
});
