//! The judge's format: boards on stdin, and a line for each on stdout.

use super::console::{BAD_INPUT, Failure, note};
use super::input;
use super::layout::{Layout, describe};
use super::solver::{Answer, UNREACHABLE};
use searchspace::puzzles::{Board, Direction, ReadError, SlidingPuzzle};
use std::cell::RefCell;
use std::io::{self, BufWriter, Read, StdoutLock, Write};

pub type Output = BufWriter<StdoutLock<'static>>;

const BUFFER_BYTES: usize = 64 << 10;
const UNSOLVABLE: &[u8] = b"unsolvable\n";

/// Stdin, which flushes the answers before it waits, so that a person or a program can take turns.
struct PoliteInput<'a>(&'a RefCell<Output>);

impl Read for PoliteInput<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0.borrow_mut().flush()?;
        io::stdin().read(buffer)
    }
}

/// Calls `answer` for each good board, and returns the exit status. `consumed` has the bytes that
/// have been read from stdin already.
pub fn answer_stdin(
    puzzle: &SlidingPuzzle,
    layout: &Layout,
    consumed: &[u8],
    mut answer: impl FnMut(&Board, &mut Output) -> Result<(), Failure>,
) -> Result<u8, Failure> {
    let output = RefCell::new(BufWriter::with_capacity(BUFFER_BYTES, io::stdout().lock()));
    let mut status = 0;
    let mut boards = layout.reader(puzzle, input::decoded(consumed.chain(PoliteInput(&output))))?;
    let mut last_message = String::new();
    for board in &mut boards {
        let output = &mut *output.borrow_mut();
        match board {
            Ok(board) => answer(&board, output)?,
            Err(error) => {
                if matches!(error, ReadError::Invalid { .. }) {
                    writeln!(output, "invalid")?;
                }
                // If it was the input's flush that failed, it fails again here, as what it is.
                output.flush()?;
                // The boards of a run share one error.
                let message = describe(&error);
                if message != last_message {
                    note(&message);
                }
                last_message = message;
                status = BAD_INPUT;
            }
        }
    }
    output.borrow_mut().flush()?;
    if let Err(error) = boards.check_count() {
        note(error);
        status = BAD_INPUT;
    }
    Ok(status)
}

pub fn write_answer(output: &mut Output, answer: &Answer<SlidingPuzzle>) -> io::Result<()> {
    match answer.path() {
        Ok(path) => write_moves(output, Some(path.moves().iter().copied())),
        Err(UNREACHABLE) => output.write_all(UNSOLVABLE),
        Err(words) => writeln!(output, "{words}"),
    }
}

/// Writes the line of a board that these moves solve, or that none do.
pub fn write_moves(
    output: &mut Output,
    moves: Option<impl Iterator<Item = Direction>>,
) -> io::Result<()> {
    let Some(mut moves) = moves else { return output.write_all(UNSOLVABLE) };
    // A write for each letter would cost more than finding them.
    let mut letters = [0; 64];
    loop {
        let mut count = 0;
        for (letter, step) in letters.iter_mut().zip(&mut moves) {
            *letter = step.letter() as u8;
            count += 1;
        }
        output.write_all(&letters[..count])?;
        if count < letters.len() {
            return output.write_all(b"\n");
        }
    }
}
