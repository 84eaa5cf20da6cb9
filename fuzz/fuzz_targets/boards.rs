//! `SlidingPuzzle::parse` and `read`. The first byte picks the board's size.
#![no_main]

use searchspace::puzzles::{Board, ReadError, SlidingPuzzle};
use std::io::BufReader;

const SIZES: [(usize, usize); 10] =
    [(3, 3), (2, 2), (1, 1), (4, 1), (1, 4), (5, 2), (2, 5), (11, 1), (4, 3), (16, 16)];

fn read(puzzle: &SlidingPuzzle, input: &[u8], buffer: usize) -> Vec<Result<Board, String>> {
    let lines = 1 + input.iter().filter(|byte| b"\r\n".contains(byte)).count() as u64;
    let describe = |error: ReadError| {
        assert!(matches!(error, ReadError::Invalid { line, .. } if (1..=lines).contains(&line)));
        error.to_string()
    };
    let boards = puzzle.read(BufReader::with_capacity(buffer, input));
    boards.map(|board| board.map_err(describe)).collect()
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [size, input @ ..] = data else { return };
    let (width, height) = SIZES[usize::from(*size) % SIZES.len()];
    let puzzle = SlidingPuzzle::new(width, height).unwrap();
    let boards = read(&puzzle, input, 4096);
    assert_eq!(boards, read(&puzzle, input, 1), "where a buffer ends must not matter");

    for board in boards.iter().flatten() {
        assert_eq!(puzzle.board(board.cells()).as_ref(), Ok(board));
        assert_eq!(puzzle.parse(&board.to_string()).as_ref(), Ok(board));
    }
    if let Ok(text) = str::from_utf8(input) {
        match (puzzle.parse(text), &boards[..]) {
            (parsed, [Ok(only)]) => assert_eq!(parsed.as_ref(), Ok(only)),
            (Ok(board), _) => assert_eq!(puzzle.board(board.cells()), Ok(board)),
            (Err(error), _) => assert!(!error.to_string().contains('\n')),
        }
    }

    // Nothing shifts a board on a line of its own, or one that follows an empty line.
    let next = puzzle.solved();
    for text in [format!("\n{next}"), format!("\n\n\n{next:#}")] {
        let more = read(&puzzle, &[input, text.as_bytes()].concat(), 4096);
        assert_eq!(more.split_last(), Some((&Ok(next.clone()), &boards[..])));
    }
});
