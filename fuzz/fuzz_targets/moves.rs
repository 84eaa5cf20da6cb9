//! Moves as index lists and cycles. The first byte picks the row's length.
#![no_main]

use searchspace::puzzles::PermutationPuzzle;
use searchspace::{Predecessors, SearchSpace};

const LENGTHS: [usize; 8] = [1, 2, 3, 5, 11, 16, 17, 256];

/// What a move that was accepted must mean, read from its digits alone.
fn meaning(text: &str, len: usize) -> Vec<u8> {
    let numbers = |text: &str| -> Vec<u8> {
        let words = text.split(|letter: char| !letter.is_ascii_digit());
        words.filter(|word| !word.is_empty()).map(|word| word.parse().unwrap()).collect()
    };
    if !text.contains('(') {
        return numbers(text);
    }
    let mut row: Vec<_> = (0..=u8::MAX).take(len).collect();
    for cycle in text.split(')').map(numbers) {
        cycle.iter().skip(1).for_each(|&place| row.swap(cycle[0].into(), place.into()));
    }
    row
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [len, text @ ..] = data else { return };
    let (len, text) = (LENGTHS[usize::from(*len) % LENGTHS.len()], String::from_utf8_lossy(text));
    let start: String = (0..len).map(|sign| format!("{sign},")).collect();
    match PermutationPuzzle::parse(&start, [("m", &text)]) {
        Ok(puzzle) => {
            let mut rows = Vec::new();
            puzzle.successors(&puzzle.start(), |_, row| rows.push(row));
            assert_eq!(rows, [puzzle.row(&meaning(&text, len)).unwrap()]);
            puzzle.predecessors(&rows[0], |_, row| assert_eq!(row, puzzle.start()));
        }
        Err(error) => assert!(error.to_string().starts_with("move \"m\"")),
    }
});
