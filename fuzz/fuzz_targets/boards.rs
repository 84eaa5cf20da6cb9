//! `SlidingPuzzle::parse` and `read`. The first byte picks the board's size, and the second the
//! reader's columns and blank.
#![no_main]

use searchspace::puzzles::{Board, ReadError, SlidingPuzzle};
use std::io::BufReader;

const SIZES: [(usize, usize); 10] =
    [(3, 3), (2, 2), (1, 1), (4, 1), (1, 4), (5, 2), (2, 5), (11, 1), (4, 3), (16, 16)];
const BLANKS: [&str; 4] = ["x", "", "300", "b"];

/// The boards, good and bad.
fn read(
    puzzle: &SlidingPuzzle,
    settings: u8,
    input: &[u8],
    buffer: usize,
) -> Vec<Result<Board, String>> {
    let settings = usize::from(settings);
    let reader = puzzle.read(BufReader::with_capacity(buffer, input));
    let mut reader = reader.blank(BLANKS[settings % 4]).unwrap();
    let spans = [None, Some(1), Some(puzzle.width()), Some(puzzle.width() * puzzle.height())];
    if let Some(span) = spans[settings / 4 % 4] {
        let first = settings / 16 % 4;
        reader = reader.columns(first..first + span).unwrap();
    }
    let lines = 1 + input.iter().filter(|byte| b"\r\n".contains(byte)).count() as u64;
    let describe = |error: ReadError| {
        assert!(matches!(error, ReadError::Invalid { line, .. } if (1..=lines).contains(&line)));
        assert!(!error.to_string().contains('\n'));
        error.to_string()
    };
    reader.map(|board| board.map_err(describe)).collect()
}

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let [size, settings, input @ ..] = data else { return };
    let (width, height) = SIZES[usize::from(*size) % SIZES.len()];
    let puzzle = SlidingPuzzle::new(width, height).unwrap();
    let boards = read(&puzzle, *settings, input, 4096);
    assert_eq!(boards, read(&puzzle, *settings, input, 1), "where a buffer ends must not matter");
    for board in boards.iter().flatten() {
        assert_eq!(puzzle.board(board.cells()).as_ref(), Ok(board));
        assert_eq!(puzzle.parse(&board.to_string()).as_ref(), Ok(board));
    }

    // The reader has a short cut for plain lines, and `parse` has none.
    for line in input.split(|byte| b"\r\n".contains(byte)) {
        let Ok(text) = str::from_utf8(line) else { continue };
        let first = puzzle.read(line).next().and_then(Result::ok);
        assert_eq!(first, puzzle.parse(text).ok());
    }

    // Nothing shifts a board on a line of its own, or a later one that follows an empty line.
    let next = puzzle.solved();
    for text in [format!("\n{next}"), format!("\n{next}\n\n{next:#}")] {
        let more = read(&puzzle, 0, &[input, text.as_bytes()].concat(), 4096);
        assert_eq!(more.last(), Some(&Ok(next.clone())));
    }

    // Once there has been a board, no later line is skipped as a title, and none is taken back.
    let opened = [format!("{next}\n").as_bytes(), input].concat();
    let boards = read(&puzzle, 0, &opened, 4096);
    let more = read(&puzzle, 0, &[&opened[..], format!("\n{next}").as_bytes()].concat(), 4096);
    assert_eq!(more.split_last(), Some((&Ok(next), &boards[..])));
});
